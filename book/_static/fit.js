// Nothing is cut off unseen. A box whose content is too wide learns by how much, as --fit, so that
// book.css may shrink the content; if it is still too wide, the box gets the class "scrolls".
function fitToWidth() {
  const boxes = [...document.querySelectorAll(".bd-article :is(div, p, pre, dt)")].filter((box) =>
    ["auto", "scroll"].includes(getComputedStyle(box).overflowX),
  );
  // Measuring and changing take turns, so that the page is laid out three times and no more.
  const tooWide = () => boxes.filter((box) => box.scrollWidth > box.clientWidth + 1);
  for (const box of boxes) {
    box.style.removeProperty("--fit");
    box.classList.remove("scrolls");
  }
  const shares = tooWide().map((box) => [box, box.clientWidth / box.scrollWidth]);
  for (const [box, share] of shares) box.style.setProperty("--fit", 0.97 * share);
  for (const box of tooWide()) box.classList.add("scrolls");
}

addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  let width;
  new ResizeObserver(([{ contentRect }]) => {
    if (width !== contentRect.width) requestAnimationFrame(fitToWidth);
    width = contentRect.width;
  }).observe(document.querySelector("main"));
  document.addEventListener("toggle", fitToWidth, true);
  matchMedia("print").addEventListener("change", fitToWidth);
});
