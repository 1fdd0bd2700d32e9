site_name: infotheory
theme: readthedocs
use_directory_urls: false
validation:
  omitted_files: warn
  anchors: warn
nav:
  - index.md
  - Guide:
      - measures.md
      - estimators.md
      - inference.md
      - continuous.md
      - trees.md
      - tables.md
      - many-variables.md
      - time-series.md
      - channels.md
      - plots.md
  - Files and clusters:
      - command.md
      - files.md
      - scale.md
  - Look up:
      - conventions.md
      - limits.md
      - performance.md
      - reference.md
plugins:
  - search
  - mkdocstrings:
      custom_templates: docs/.templates
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}
            heading_level: 3
            inherited_members: true
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            separate_signature: true
