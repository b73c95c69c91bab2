// Draw each figure that has sliders. Its specification is in base64, so that no text in it can act.
for (const place of document.querySelectorAll("div.movable")) {
  const bytes = Uint8Array.from(atob(place.dataset.spec), (letter) => letter.charCodeAt(0));
  const spec = JSON.parse(new TextDecoder().decode(bytes));
  const width = Math.min(place.clientWidth, 620);
  const draw = (panels) => {
    spec.vconcat.forEach((panel) => (panel.width = panels));
    return vegaEmbed(place, spec, { actions: false, renderer: "svg" });
  };
  // The labels' room is known only once they are drawn.
  draw(width)
    .then(() => draw(2 * width - place.querySelector("svg").getAttribute("width") - 4))
    .then(({ view }) => {
      for (const slider of place.querySelectorAll("input[type=range]")) {
        const tell = () =>
          slider.setAttribute("aria-valuetext", view.signal(`${slider.name}_words`)[slider.value]);
        slider.addEventListener("input", tell);
        tell();
      }
    });
}
