site_name: infotheory
theme: readthedocs
use_directory_urls: false
validation:
  omitted_files: warn
  anchors: warn
nav:
  - index.md
  - tutorial.md
  - Guides:
      - guides/screen-features.md
      - guides/explain-a-class.md
      - guides/check-drift.md
      - guides/score-language-models.md
      - guides/analyze-trials.md
      - guides/learn-a-network.md
      - guides/verify-an-identity.md
  - Topics:
      - measures.md
      - batch.md
      - estimators.md
      - continuous.md
      - inference.md
      - tables.md
      - selection.md
      - drift.md
      - weight-of-evidence.md
      - trees.md
      - networks.md
      - many-variables.md
      - time-series.md
      - channels.md
      - plots.md
      - report.md
      - storage.md
      - command.md
      - files.md
      - scale.md
  - Reference:
      - reference.md
      - conventions.md
      - limits.md
      - architecture.md
  - Evidence:
      - evidence.md
      - performance.md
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
