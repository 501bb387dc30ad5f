// Adjusts Sphinx's search to the index that recdiv.publish.search makes.
if (typeof Search !== "undefined") {
  // From what readers type to what the book writes.
  const SPELLINGS = [
    [/\b(?:equation|eqn?)s?\.?\s*\(?(\d+)\)?/gi, "Eq. $1"],
    [/\bfig(?:ure)?\.?\s*(\d)/gi, "Figure $1"],
    [/(neighb|behavi|\bcol|fav)or/gi, "$1our"],
    [/(\w{3}i|ly)z(?=e|ing|ation)/gi, "$1s"],
    [/\bcenter(s?)\b/gi, "centre$1"],
    [/\bcentered\b/gi, "centred"],
    [/\bcatalog(s?)\b/gi, "catalogue$1"],
    [/\b(model|label)(ed|ing)\b/gi, "$1l$2"],
    [/\blicense\b/gi, "licence"],
  ];
  const { query, performTermsSearch, htmlToText } = Search;

  Search.query = (typed) => {
    const words = SPELLINGS.reduce((text, rule) => text.replace(...rule), typed.trim());
    // The search of running text ignores numbers, and would list every page that says "Eq.".
    const isLabel = /^(Eq\.|Figure|Table) [\d.]+$/i.test(words);
    Search.performTermsSearch = isLabel ? () => [] : performTermsSearch;
    query(words);
  };

  // A section by that name comes before pages and functions that only mention it.
  Scorer.score = ([, , anchor, kind, score]) => (anchor && !kind ? 10 * score : score);

  // The excerpt under a result is prose too.
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    const unwanted = "pre, details.hide, div.math, .file-link, .run-exercise, .onlyprint";
    for (const element of page.querySelectorAll(unwanted)) element.replaceChildren();
    for (const cell of page.querySelectorAll("td:not(:last-child), th")) cell.append(" · ");
    return htmlToText(page.documentElement.outerHTML, anchor).replace(/\\[()]/g, "");
  };
}
