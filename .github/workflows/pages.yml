name: pages

# Started by hand, since it fails until the repository's Pages source is set to "GitHub Actions".
on: workflow_dispatch

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # The site shows stored outputs, so the course's own package is not needed.
      - run: pip install -c constraints.txt myst-nb sphinx-book-theme sphinx-mathjax-offline
      - run: python scripts/make_html.py
      - uses: actions/upload-pages-artifact@v3
        with:
          path: build/html

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
