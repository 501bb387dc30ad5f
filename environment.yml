# For conda, and for Binder, which builds this file.
name: recdiv
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - jupyterlab>=4
  - matplotlib-base>=3.10
  - numba>=0.60
  - pandas>=2.2.2
  - pyarrow>=16
  - scipy>=1.13.1
  - pip
  - pip:
      - -e .
