# `make docs` builds this site. scripts/build_manual.py gathers its pages first.
site_name: robam
docs_dir: build/manual-pages
site_dir: build/manual
strict: true
use_directory_urls: false  # So that it opens from a folder, with no server.

theme:
  name: readthedocs
  highlightjs: false  # It would be fetched from another host.

markdown_extensions:
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}  # Options arrive as **keywords.
            inherited_members: true
            filters: ["!^_"]
            show_root_heading: true
            show_source: false
            show_bases: false

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

not_in_nav: |
  /examples/
  /data/

nav:
  - Start:
      - robam: README.md
      - docs/tutorial.md
      - docs/concepts.md
      - docs/questions.md
  - Guides:
      - Pictures: docs/pictures.md
      - Embeddings: docs/embeddings.md
      - Names: docs/names.md
      - Codebooks: docs/codebooks.md
      - Hardware: docs/hardware.md
      - Research: docs/studies.md
  - Using a memory:
      - docs/recall.md
      - docs/refusal.md
      - docs/certificates.md
      - docs/evaluation.md
      - docs/editing.md
  - Data:
      - docs/formats.md
      - docs/grey-and-text.md
      - docs/model-file.md
  - Methods:
      - docs/methods.md
      - docs/max-margin.md
      - docs/noise-tolerance.md
      - docs/deep-networks.md
  - Interfaces:
      - docs/commands.md
      - docs/python.md
      - docs/python-reference.md
      - docs/pytorch.md
      - docs/cpp.md
      - docs/verilog.md
  - The project:
      - docs/results.md
      - docs/speed.md
      - docs/architecture.md
      - CHANGELOG.md
