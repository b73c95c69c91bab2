# The site cannot be rendered from here, because its pages are made in a scratch folder, by
# `python make.py site` with tools/site.yml. This file only stops `quarto render`, and says so.
project:
  render: []
  pre-render: tools/not_here.ts
