format: jb-book
root: book/index
parts:
  - caption: Start here
    chapters:
      - file: book/start/for-you
  - caption: Personalised collaborative filtering
    chapters:
      - file: book/pcf/01-introduction
      - file: book/pcf/02-collaborative-filtering
      - file: book/pcf/03-personal-diversity
      - file: book/pcf/04-pcf
      - file: book/pcf/05-cost
      - file: book/pcf/06-data-and-method
      - file: book/pcf/07-alpha
      - file: book/pcf/08-accuracy
      - file: book/pcf/09-list-diversity
      - file: book/pcf/10-precision-recall
      - file: book/pcf/11-diversity-error
      - file: book/pcf/12-conclusion
  - caption: The triangle algorithm
    chapters:
      - file: book/triangle/01-idea
      - file: book/triangle/02-three-sides
      - file: book/triangle/03-correction
      - file: book/triangle/04-theorems
      - file: book/triangle/05-data
      - file: book/triangle/06-metrics
      - file: book/triangle/07-results
      - file: book/triangle/08-conclusion
  - caption: Beyond the papers
    chapters:
      - file: book/beyond/01-why-the-error-falls
      - file: book/beyond/02-when-pcf-works
      - file: book/beyond/03-novelty
      - file: book/beyond/04-pcf-multiverse
      - file: book/beyond/05-triangle-multiverse
      - file: book/beyond/06-matched-lists
      - file: book/beyond/07-rivals
      - file: book/beyond/08-other-domains
      - file: book/beyond/09-explorers
  - caption: Reference
    chapters:
      - file: book/reference/running
      - file: book/reference/own-data
      - file: book/reference/own-method
      - file: book/reference/teaching
      - file: book/reference/publishing
      - file: book/reference/readings
      - file: book/reference/notation
      - file: book/reference/paper-index
      - file: book/reference/api
      - file: book/reference/performance
      - file: book/reference/this-run
      - file: book/reference/bibliography
