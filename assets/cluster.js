// The explorer for several documents: each line of the curve is one of them as the main document.

const badge = (document) => make("span", { class: "badge", style: colourOf(document) }, document.name);

class ClusterExplorer extends Explorer {
  constructor(root) {
    super(root);
    const button = (attributes, label) => make("button", attributes, label);
    this.$(".title").textContent = "Main document";
    this.$(".chips").setAttribute("aria-label", "Documents");
    this.$(".chips").before(make("span", { class: "quiet" }, "Click a card, or choose by"), make(
      "span", { class: "rules" },
      button({ "data-rule": "auto" }, "Auto"), button({ "data-rule": "random" }, "Random"),
      button({ "data-rule": "oracle" }, "Oracle (uses the reference)"),
    ), make("span", { class: "tools views" }, button({ "data-view": "one" }, "One summary"), button({ "data-view": "all" }, "Side by side")));
    this.$(".plot").setAttribute("aria-label", "ROUGE against the word budget, one line per main document");
    this.$(".panes .title").textContent = "Documents";
    this.$(".origin").before(make("div", { class: "shares", role: "img" }));
    this.$(".summary").after(make("p", { class: "unfinished quiet" }));
    this.$(".reset").after(make("label", { class: "quiet" }, make("input", { type: "checkbox", class: "cite" }), " with document numbers"));
    this.$(".panes").after(make("div", { class: "columns" }));
    this.$(".glossary").after(make("div", { class: "disputes" }));
    this.$(".disputes").onpointerover = this.$(".summary").onpointerover;
    this.$(".disputes").addEventListener("focusin", this.$(".summary").onpointerover);
    root.addEventListener("click", ({ target, detail }) => {
      const { rule, remove, view } = target.dataset;
      if (rule) this.send.setTriggerValue("action", { kind: "choose", rule });
      if (remove && detail < 2) this.send.setTriggerValue("action", { kind: "remove", document: remove });
      if (!view) return;
      this.view = view;
      this.drawAll();
      this.report({ view });
    });
  }

  update(component) {
    const { data } = component, moved = this.data?.selection !== data.selection;
    if (!this.view || this.travelled) this.view = data.view;
    this.$(".explorer").classList.toggle("alone", data.alone);
    this.$("[data-rule=oracle]").hidden = data.estimated;
    super.update(component);
    this.drawDisputes();
    if (moved) this.showMain();
  }

  get setting() { return "main"; }
  get line() { return this.lines.find(({ name }) => name === this.guidance) ?? this.documentOf({ document: this.data.guidance - 1 }); }
  get origin() { return this.originOf(this.line); }
  get made() {
    const weight = this.data.weight === null ? "" : `, counting ${Math.round(100 * this.data.weight)}%`;
    return `${this.origin}. Main document: ${this.line.name}, ${this.line.label}${weight}.`;
  }

  originOf(line) { return line.origins[this.data.budgets[this.stop]] ?? line.origins.other; }
  documentOf({ document }) { return this.data.guidances[document]; }
  quoted(candidate) { return candidate.text + (this.$(".cite").checked ? ` [${candidate.document + 1}]` : ""); }

  glossary() { return ""; }

  exported(separator, notes) {
    const used = this.data.guidances.filter((_, i) => this.chosen.some(({ document }) => document === i));
    const key = this.$(".cite").checked ? used.map(({ name, label }) => `[${name}] ${label}`) : [];
    return super.exported(separator, [...key, ...notes]);
  }

  select(name) {
    super.select(name);
    this.showMain();
  }

  showMain() { this.reveal(this.texts[this.line.name - 1], 0.01); }

  drawChip(document) {
    const card = make(
      "button", { "data-name": document.name, title: document.label },
      badge(document), make("span", { class: "label" }, document.label),
      make("span", { class: "quiet facts" }, document.facts, make("small")),
    );
    card.disabled = !document.usable;
    const remove = make("button", { "data-remove": document.id, "aria-label": `Remove document ${document.name}` }, "×");
    return make("div", { class: "card", style: colourOf(document) }, card, ...(document.id ? [remove] : []));
  }

  drawText() {
    this.texts = this.data.guidances.map((document, i) => make(
      "article", { style: colourOf(document) },
      make("h4", {}, badge(document), document.label),
      super.drawText(this.data.paragraphs[i].filter((paragraph) => paragraph !== document.label)),
    ));
    return make("div", {}, ...this.texts);
  }

  drawAll() {
    const all = this.view === "all", chosenByRule = this.guidance === this.data.guidance && this.data.rule;
    this.$(".panes").hidden = all;
    this.$(".columns").hidden = !all;
    this.$(all ? ".columns" : ".summary").before(this.$(".notes"));
    for (const button of this.$(".views").children) button.setAttribute("aria-pressed", (button.dataset.view === "all") === all);
    for (const button of this.$(".rules").children) button.setAttribute("aria-pressed", button.dataset.rule === chosenByRule);
    super.drawAll();
  }

  drawChoice() {
    super.drawChoice();
    this.drawShares(this.$(".shares"), this.chosen);
    this.$(".unfinished").textContent = this.line.unfinished;
    if (this.line.unfinished) this.$(".glossary").textContent = "";
    if (this.view === "all") this.$(".columns").replaceChildren(...this.lines.map((line) => this.drawColumn(line)));
  }

  drawColumn(line) {
    const chosen = line.points[this.stop].chosen.map((id) => this.data.candidates[id]);
    return make(
      "section", { class: "column", style: colourOf(line) },
      make("h4", {}, badge(line), line.label), this.drawShares(make("div", { class: "shares", role: "img" }), chosen),
      make("div", { class: "quiet" }, this.originOf(line)),
      make("ol", { class: "sentences" }, ...chosen.map((candidate) => this.drawSentence(candidate))),
    );
  }

  drawShares(bar, chosen) {
    const total = chosen.reduce((sum, { words }) => sum + words, 0);
    const shares = this.data.guidances
      .map((document, i) => [document, chosen.reduce((sum, c) => sum + (c.document === i ? c.words : 0), 0) / total])
      .filter(([, share]) => share > 0)
      .map(([document, share]) => ({ document, share, text: `${Math.round(100 * share)}%` }));
    bar.setAttribute("aria-label", shares.map(({ document, text }) => `Document ${document.name}: ${text}`).join(", "));
    bar.replaceChildren(...shares.map(({ document, share, text }) =>
      make("span", { style: `${colourOf(document)}; flex-grow: ${100 * share}` }, `${document.name} · ${text}`)));
    return bar;
  }

  drawSentence(candidate) {
    const item = super.drawSentence(candidate), document = this.documentOf(candidate);
    item.style.cssText = colourOf(document);
    item.querySelector(".text").after(badge(document));
    if (this.data.disputed.includes(candidate.sentence)) {
      item.querySelector(".kind").after(make("span", { class: "kind disputed" }, "disputed figure"));
    }
    return item;
  }

  drawDisputes() {
    const rows = this.data.disputes.map((statements) => make("li", {}, ...statements.map((statement) => make(
      "button", { "data-sentence": statement.sentence }, badge(this.documentOf(statement)), statement.figure,
    ))));
    const heading = [make("span", { class: "title" }, "Figures that seem to disagree"),
      make("span", { class: "quiet" }, "Unless you pin another, the summary keeps the main document's. Point at one to read its sentence.")];
    this.$(".disputes").replaceChildren(...(rows.length ? [...heading, make("ul", {}, ...rows)] : []));
  }
}
