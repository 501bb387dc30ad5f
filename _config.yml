title: Diversity in recommendation
author: The recdiv authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", _build, benchmarks, course, dist, lib, tests]

# `recdiv build` and `make paper` execute the notebooks; Sphinx only shows their outputs.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

# recdiv.publish.extension fills in the address, and the launch buttons, when it knows them.
repository:
  url: ""

latex:
  use_jupyterbook_latex: false

sphinx:
  recursive_update: true
  config:
    # In place of Jupyter Book's list, whose Thebe scripts would throw an error on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinx-mathjax-offline
      - recdiv.publish.extension
    html_css_files: [book.css]
    html_favicon: book/_static/icon.svg
    html_js_files: [[fit.js, {defer: defer}], [search.js, {defer: defer}]]
    html_static_path: [book/_static]
    html_theme_options:
      extra_footer: >-
        The text and code are under the MIT licence. The built-in sample is MovieLens data from
        GroupLens Research (Harper and Konstan, 2015), and keeps
        <a href="https://grouplens.org/datasets/movielens/">their terms</a>: use it for research,
        credit it, imply no endorsement, pass it on only on these terms, and get their permission
        before any commercial use.
      # The default search button here takes the place of the phone's menu button.
      navbar_persistent: []
      pygments_light_style: a11y-light
      pygments_dark_style: github-dark
      use_fullscreen_button: false
    html_use_index: false
    language: en
    myst_dmath_double_inline: true
    myst_heading_anchors: 3
    nb_code_prompt_hide: Hide code
    nb_code_prompt_show: Show code
    nb_merge_streams: true
    nb_render_markdown_format: myst
    # Titles and options keep their quotes and dashes, as in JupyterLab.
    smartquotes: false
