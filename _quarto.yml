# The whole website. `python make.py site` runs the notebooks, gathers the pages with this file
# in a scratch folder, and has Quarto render them there.
project:
  type: website
  render: ["**/*.qmd", "docs/*.md"]

metadata-files:
  - _theme/format.yml # the look, from fairnotes/report/theme
  - _reports.yml # the reports' sidebar, from settings.ini

website:
  title: fairnotes
  search: false
  page-navigation: true
  navbar:
    left:
      - { text: Reports, href: index.qmd }
      - { text: Chapters, href: chapters/01_groups.qmd }
      - { text: Manual, href: docs/own-data.md }
      - { text: API, href: api/data.qmd }
  sidebar:
    - title: Chapters
      style: docked
      contents:
        - auto: "chapters/*.qmd"
    - title: Manual
      style: docked
      contents:
        - docs/own-data.md
        - docs/reports.md
        - docs/settings.md
        - docs/methods.md
        - docs/calibration.md
        - docs/lfr.md
        - docs/data.qmd
        - docs/contributing.md
    - title: API
      style: docked
      contents:
        - auto: "api/*.qmd"
