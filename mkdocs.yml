site_name: genedial
site_description: Biological time from gene expression
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}
            docstring_section_style: list
            heading_level: 3
            show_root_heading: true
            show_source: false
nav:
  - index.md
  - other-tools.md
  - Tasks: [phase.md, order.md, cells.md, clock-health.md, survival.md, rhythms.md, plan.md, build-a-clock.md, align.md]
  - Data: [inputs.md, samples-and-genes.md, quality.md, fetch.md, simulate.md]
  - Methods:
      - methods/dial.md
      - methods/atlas.md
      - methods/order.md
      - methods/cells.md
      - methods/timesignature.md
      - methods/timeteller.md
      - methods/rivals.md
      - methods/clock-health.md
      - methods/rhythms.md
      - methods/time-warping.md
  - Look up: [running.md, reference.md, accuracy.md, speed.md, model-file.md, architecture.md]
