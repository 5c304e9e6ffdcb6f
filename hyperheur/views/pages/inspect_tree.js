// The tree shown, and the choice of which one that is.

const LEAST_TREE_SCALE = 0.7; // A wider tree scrolls, since its text would get too small.

function treePart() {
  const choices = [...document.getElementsByName("track")];
  for (const choice of choices) choice.onchange = () => show({ track: choice.value });
  byId("simplified").onchange = () => show({ isSimplified: byId("simplified").checked });
  const leading = document.querySelector("#lead .formula");
  leading?.replaceChildren(...termsOf(leading.textContent));
  let form;
  return () => {
    for (const choice of choices) choice.checked = choice.value === view.track;
    byId("simplified").checked = view.isSimplified;
    if (form === formShown()) return;
    form = formShown();
    byId("tree-title").textContent = form.title;
    byId("formula").replaceChildren(...termsOf(`h = ${form.formula}`));
    byId("tree").innerHTML = form.svg; // Its names were escaped when it was drawn.
    const picture = byId("tree").firstElementChild;
    picture.style.minWidth = `${LEAST_TREE_SCALE * picture.width.baseVal.value}px`;
  };
}
