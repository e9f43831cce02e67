# uv run --group docs mkdocs serve
site_name: Westphalia
site_description: Two centuries of conflict between states in a temporal graph, with panels and models
strict: true
use_directory_urls: false # So that the built pages open from the disk too, though without search.

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # Its fonts would come from another host.
  features: [content.code.copy, navigation.sections, navigation.tabs, navigation.footer, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey }
extra_css: [site.css]

markdown_extensions:
  - toc: { permalink: true, toc_depth: 3 }
  - pymdownx.highlight
  - pymdownx.superfences

hooks: [scripts/site_hooks.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [scripts/docstring_examples.py]
            docstring_options: { returns_multiple_items: false, returns_named_value: false, warn_missing_types: false }
            docstring_section_style: list
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false

nav:
  - Start: index.md
  - Tutorials:
      - A first study: dangerous-dyads.md
      - Bremer on the corrected disputes: bremer.md
      - The liberal peace: liberal-peace.md
      - The Senate: senate.md
  - Guides:
      - Data:
          - Panels and snapshots: panels.md
          - Months, alerts and briefs: months.md
          - Your own tables: your-data.md
          - Your own network: your-network.md
          - The explorer: explorer.md
          - Cypher cookbook: cookbook.md
      - Models:
          - Which method?: methods.md
          - Regression: regression.md
          - Latent factor models: ame.md
          - Temporal ERGMs: tergm.md
          - Forecasts: forecast.md
          - Analyses and topology: analyses.md
          - Graph networks: networks.md
          - Bayesian models: sar.md
          - Signed networks: signed.md
          - Country similarity: similarity.md
      - Other tools:
          - From R: r.md
          - Coming from peacesciencer: peacesciencer.md
          - BI tables: bi.md
          - What a refresh does: refresh.md
          - Running unattended: unattended.md
          - Plug-ins: plugins.md
  - Reference:
      - Glossary: glossary.md
      - Commands and settings: commands.md
      - Sources: sources.md
      - Coding choices: coding.md
      - Schema: schema.md
      - Benchmarks: benchmarks.md
      - Architecture: architecture.md
      - Python API:
          - The connection: api-connection.md
          - Networks: api-network.md
          - Methods: api-methods.md
          - Figures: api-figures.md
