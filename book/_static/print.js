// Turns the landing page into the whole book, for recdiv.publish.printing.

// `pages` holds the HTML of every page, by address.
async function bind(pages) {
  const contents = document.querySelector(".bd-docs-nav .bd-toc-item");
  const plain = (address) => decodeURIComponent(address.split("#")[0]);
  const addresses = [...contents.querySelectorAll("a")].map((link) => link.href);
  const order = addresses.map(plain);
  const sources = new Map(Object.entries(pages).map(([address, html]) => [plain(address), html]));

  // Links between pages become links within the book. Those to the site's other files go.
  function relink(part, base) {
    for (const link of part.querySelectorAll("a[href]")) {
      const target = new URL(link.getAttribute("href"), base);
      const chapter = order.indexOf(plain(target.href));
      if (chapter >= 0) link.href = `#chapter-${chapter}${target.hash.replace("#", "-")}`;
      else if (target.protocol === "file:") link.removeAttribute("href");
    }
  }

  const style = document.head.appendChild(document.createElement("style"));
  const margin = (place, content) => `@${place} { content: ${content}; font: 8pt sans-serif; color: #555 }`;
  style.append(`@page { size: A4; margin: 20mm 18mm; ${margin("bottom-center", "counter(page)")} }`);
  style.append("@page :first { @bottom-center { content: none } }");
  const printed = new Set(); // the same parameters need not open every chapter
  const chapters = addresses.map((address, number) => {
    const page = new DOMParser().parseFromString(sources.get(order[number]), "text/html");
    const chapter = page.querySelector("article.bd-article");
    for (const unwanted of chapter.querySelectorAll("script, .headerlink, .toctree-wrapper")) unwanted.remove();
    for (const named of chapter.querySelectorAll("[id]")) named.id = `chapter-${number}-${named.id}`;
    for (const image of chapter.querySelectorAll("img")) image.src = new URL(image.getAttribute("src"), address);
    for (const fold of chapter.querySelectorAll("details:not(.hide)")) fold.open = true;
    for (const label of chapter.querySelectorAll(".solution > summary")) label.textContent = "Solution";
    const parameters = chapter.querySelector(".tag_parameters");
    if (printed.has(parameters?.textContent)) parameters?.remove();
    printed.add(parameters?.textContent);
    relink(chapter, address);
    chapter.id = chapter.style.page = `chapter-${number}`;
    const title = JSON.stringify(chapter.querySelector("h1").textContent);
    style.append(`@page ${chapter.id} { ${margin("top-right", title)} }`);
    return chapter;
  });
  relink(contents, location.href);

  const front = (name, heading, ...parts) => {
    const page = Object.assign(document.createElement("article"), { className: `bd-article ${name}` });
    page.append(Object.assign(document.createElement("h1"), { textContent: heading }), ...parts);
    return page;
  };
  document.title = document.querySelector(".logo__title").textContent;
  const imprint = document.querySelectorAll(".component-author, .extra_footer");
  const book = [front("title-page", document.title, ...imprint), front("contents-page", "Contents", contents)];
  document.documentElement.dataset.theme = "light";
  document.body.innerHTML = '<div class="bound"><div class="bd-content"><div class="bd-article-container">';
  document.querySelector(".bd-article-container").append(...book, ...chapters);

  // Sphinx gives MathJax only to pages that have mathematics.
  if (!window.MathJax) {
    const script = Object.assign(document.createElement("script"), { src: "../_static/mathjax/tex-chtml.js" });
    await new Promise((loaded) => (document.head.appendChild(script).onload = loaded));
  }
  await MathJax.startup.promise;
  await MathJax.typesetPromise();
  await Promise.all([...document.images].map((image) => image.decode()));
  await document.fonts.ready;
  fitToWidth();
}

// `places` holds the page of each link's target in a first printing, counted from 0.
function paginate(places) {
  for (const link of document.querySelectorAll(".contents-page a")) {
    link.dataset.page = places[link.hash.replace("#", "/")] + 1;
  }
}
