// The tables. An episode or a tick in them leads to that moment, and the templates follow the tree shown.

const headingOf = (column) => column.name.replaceAll("_", " ");
const classOf = (column) => (column.isText ? column.name : "number");

function tableRow(table, cells) {
  const cell = (column, index) => {
    const content = column.name === "formula" ? termsOf(cells[index]) : [cells[index]];
    return element("td", { class: classOf(column), "data-label": headingOf(column) }, ...content);
  };
  const row = element("tr", {}, ...table.columns.map(cell));
  const place = (name) => table.columns.findIndex((column) => column.name === name);
  const link = row.cells[place(table.name === "episodes" ? "episode" : "tick")];
  if (link && run.episodes.length) {
    const [episode, tick] = ["episode", "tick"].map((name) => Number(cells[place(name)] ?? 0));
    const button = element("button", { type: "button", title: "Show this on the board" }, link.textContent);
    button.onclick = () => {
      show({ episode, tick, track: table.name === "episodes" ? view.track : "other" });
      revealBoard();
    };
    link.replaceChildren(button);
  }
  return row;
}

function tableSection(table) {
  const head = element("tr", {}, ...table.columns.map((column) => element("th", { class: classOf(column) }, headingOf(column))));
  const body = element("tbody", {}, ...table.rows.map((cells) => tableRow(table, cells)));
  const scrolling = element("div", { class: "scrolling" }, element("table", {}, element("thead", {}, head), body));
  const section = element("details", { id: table.name }, element("summary", {}, table.title), scrolling);
  section.open = table.name !== "generations";
  return section;
}

function followTree(table, form) {
  const usesAt = table.columns.findIndex((column) => column.name === "in_this_tree");
  const usesOf = ([name]) => (Object.hasOwn(form.uses, name) ? form.uses[name] : 0);
  const rows = table.rows.toSorted((a, b) => Math.sign(usesOf(b)) - Math.sign(usesOf(a))).map((cells) => {
    const row = tableRow(table, cells.with(usesAt, String(usesOf(cells))));
    row.classList.toggle("unused", !usesOf(cells));
    return row;
  });
  document.querySelector("#templates tbody").replaceChildren(...rows);
  document.querySelector("#templates summary").textContent = `${table.title} (this tree: ${form.title.split(":")[0].toLowerCase()})`;
}

function tablesPart() {
  byId("tables").append(...run.tables.map(tableSection));
  const templates = run.tables.find((table) => table.name === "templates");
  let form;
  return () => {
    if (templates && form !== formShown()) followTree(templates, (form = formShown()));
  };
}
