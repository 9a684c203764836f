// Each table can be saved, and says when more of it lies to the right.

for (const part of document.querySelectorAll(".table")) {
  const scroll = part.querySelector(".scroll"), button = part.querySelector("button");
  const cue = () => part.classList.toggle("more", scroll.scrollLeft + scroll.clientWidth < scroll.scrollWidth - 2);
  scroll.onscroll = cue;
  new ResizeObserver(cue).observe(scroll);
  button.onclick = () => saveTable(part.querySelector("table"), button.value);
}
