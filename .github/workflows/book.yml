name: Book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: book-${{ github.ref }}

jobs:
  build:
    runs-on: ubuntu-latest
    env:
      PIP_CONSTRAINT: ${{ github.workspace }}/constraints.txt
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - name: Install
        run: make .venv/.with-dev
      - name: Lint
        run: .venv/bin/ruff check . && .venv/bin/ruff format --check . && .venv/bin/mypy lib
      - name: Test
        run: make test
      - name: Execute every notebook on the sample
        run: make book ARGS="--out $RUNNER_TEMP/sample"
      - name: Build the site from the committed notebooks
        run: make site
      - name: Print it
        run: make pdf && mv _build/recdiv.pdf _build/html/
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - uses: actions/upload-artifact@v7
        with:
          name: notebooks
          path: _build/html/_sources

  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11", versions: lowest-direct }
          - { os: windows-latest, python: "3.13", versions: highest }
          - { os: macos-latest, python: "3.13", versions: highest }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: pip install uv
      - run: uv pip install --system --resolution ${{ matrix.versions }} --editable ".[dev]"
      - run: python -m pytest

  deploy:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5

  # Colab opens one file from GitHub. The site's copies begin with a cell that installs recdiv.
  colab:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - name: Start from the colab branch, or from nothing
        run: |
          if git fetch --depth 1 origin colab; then
            git switch --create colab FETCH_HEAD
          else
            git switch --orphan colab
          fi
          git rm -r --quiet --ignore-unmatch book
      - uses: actions/download-artifact@v8
        with:
          name: notebooks
      - name: Push the notebooks
        run: |
          git config user.name "$GITHUB_ACTOR"
          git config user.email "$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com"
          git add book
          git diff --cached --quiet || git commit --quiet --message "Publish the notebooks of $GITHUB_SHA"
          git push origin colab
