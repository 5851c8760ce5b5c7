// The curve, the budget slider, the source and the summary.

const MARGIN = { left: 128, right: 16, top: 8, bottom: 18 };

const colourOf = (guidance) => tint(guidance.colour);
const percent = (score) => (100 * score).toFixed(1);

function ticks(low, high, most) {
  const step = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000].find((s) => (high - low) / s <= most) ?? high;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

class Explorer {
  constructor(root) {
    this.$ = (selector) => root.querySelector(selector);
    this.metric = "rouge1";
    this.used = [];
    this.listenToBudget();
    this.listenToPanes();
    this.$(".chips").onclick = ({ target }) => {
      const chip = target.closest("[data-name]");
      if (chip) this.select(chip.dataset.name);
    };
    this.$(".metrics").onclick = ({ target }) => {
      this.metric = target.dataset.metric ?? this.metric;
      this.drawAll();
    };
    new ResizeObserver(() => this.data && this.drawAll()).observe(this.$(".plot"));
    addEventListener("popstate", () => (this.travelled = performance.now())); // Back or Forward: the address leads
  }

  update({ data, setStateValue, setTriggerValue }) {
    const before = this.data;
    this.data = data;
    this.send = { setStateValue, setTriggerValue };
    if (before?.document !== data.document) this.drawSource();
    if (before?.document !== data.document || this.travelled) this.budget = data.budget;
    if (before?.selection !== data.selection || this.travelled) {
      this.guidance = data.guidance;
      this.reported = { visit: this.travelled };
    }
    this.$(".chips").replaceChildren(...data.guidances.map((guidance) => this.drawChip(guidance)));
    for (const mark of ["pinned", "banned"]) {
      for (const sentence of before?.[mark] ?? []) this.sentences[sentence]?.classList.remove(mark);
      for (const sentence of data[mark]) this.sentences[sentence].classList.add(mark);
    }
    this.$(".reset").hidden = !data.pinned.length && !data.banned.length;
    this.$(".reset").textContent = `Clear ${data.pinned.length} pinned, ${data.banned.length} banned`;
    this.$(".source-about").textContent =
      `${data.sourceWords.toLocaleString("en")} words. ${data.paper ? "" : "Click a sentence to pin it."}`;
    this.$(".yardstick").textContent = data.estimated
      ? "F1 is an estimate: paste a reference for real scores."
      : "F1 against the reference.";
    Object.assign(this.$(".slider"), { min: data.budgets[0], max: data.budgets.at(-1) });
    this.$(".exact input").max = data.mostBudget;
    this.drawAll();
  }

  get setting() { return "guidance"; }
  get chips() { return this.$(".chips").querySelectorAll("[data-name]"); }
  get origin() { return this.data.origin; }
  get made() { return `${this.origin}. Guidance: ${this.line.label}.`; }
  get lines() { return this.data.guidances.filter((guidance) => guidance.points.length); }
  get line() { return this.lines.find(({ name }) => name === this.guidance) ?? this.lines[0]; }
  get stop() { return this.nearestStop(this.budget); }
  get chosen() { return this.line.points[this.stop].chosen.map((id) => this.data.candidates[id]); }
  get notes() { return [this.line.note, ...this.data.notes].filter(Boolean); }

  nearestStop(words) {
    const distances = this.data.budgets.map((budget) => Math.abs(budget - words));
    return distances.indexOf(Math.min(...distances));
  }

  select(name) {
    this.guidance = name;
    this.drawAll();
    this.report({ [this.setting]: name });
  }

  report(settings = { budget: this.budget }) {
    this.travelled = undefined;
    this.reported = { ...this.reported, ...settings, selection: this.data.selection };
    this.send.setStateValue("settings", this.reported);
  }

  moveTo(stop) {
    this.travelled = undefined;
    this.budget = this.data.budgets[stop] ?? this.budget;
    this.drawChoice();
  }

  listenToBudget() {
    const slider = this.$(".slider"), plot = this.$(".plot"), exact = this.$(".exact input");
    slider.oninput = () => this.moveTo(this.nearestStop(slider.valueAsNumber));
    slider.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      this.moveTo(this.stop + step);
    };
    slider.onpointerup = slider.onkeyup = plot.onpointerup = () => this.report();
    plot.onpointerdown = (event) => {
      plot.setPointerCapture(event.pointerId);
      plot.onpointermove(event);
    };
    plot.onpointermove = (event) => {
      if (!plot.hasPointerCapture(event.pointerId)) return;
      this.moveTo(this.nearestStop(this.wordsAt(event.clientX - plot.getBoundingClientRect().left)));
    };
    exact.onchange = () => {
      if (!exact.value || !exact.reportValidity()) return;
      this.budget = exact.valueAsNumber;
      this.report();
      if (this.data.budgets.includes(this.budget)) this.drawChoice();
    };
  }

  listenToPanes() {
    const act = (action) => this.send.setTriggerValue("action", action);
    const source = this.$(".source"), summary = this.$(".summary");
    const sentenceOf = ({ target }) => target.closest("[data-sentence]")?.dataset.sentence;
    summary.onpointerover = (event) => this.light(sentenceOf(event), true);
    summary.addEventListener("focusin", summary.onpointerover);
    source.onpointerover = (event) => this.light(sentenceOf(event), false);
    summary.onclick = (event) => {
      const { kind, text } = event.target.dataset;
      if (kind && event.detail < 2) act({ kind, text, sentence: Number(sentenceOf(event)) });
    };
    source.onclick = (event) => {
      const sentence = Number(sentenceOf(event));
      if (Number.isNaN(sentence) || String(document.getSelection())) return;
      act({ kind: this.data.banned.includes(sentence) ? "ban" : "pin", sentence });
    };
    this.$(".reset").onclick = () => act({ kind: "reset" });
    this.$(".copy").onclick = async ({ target }) => {
      try {
        await navigator.clipboard.writeText(this.exported(" ", this.notes));
        target.textContent = "Copied";
      } catch {
        document.getSelection().selectAllChildren(summary); // the clipboard needs HTTPS or localhost
        target.textContent = "Press Ctrl+C";
      }
      setTimeout(() => (target.textContent = "Copy"), 1500);
    };
    this.$(".download").onclick = () => {
      const { pinned, banned, budgets } = this.data;
      const marks = pinned.length || banned.length ? ` Sentences pinned: ${pinned.length}; banned: ${banned.length}.` : "";
      const made = `${this.made} Budget: ${budgets[this.stop]} words.${marks}`;
      const text = this.exported("\n", [made, ...this.notes]) + "\n";
      const href = URL.createObjectURL(new Blob([text], { type: "text/plain;charset=utf-8" }));
      make("a", { href, download: "summary.txt" }).click();
      setTimeout(() => URL.revokeObjectURL(href), 10000);
    };
  }

  glossary() {
    const terms = new Set(this.chosen.flatMap((candidate) => candidate.terms));
    return [...terms].map((term) => `${term}: ${this.data.glossary[term]}`).join("; ");
  }

  quoted(candidate) { return candidate.text; }

  exported(separator, notes) {
    const summary = this.chosen.map((candidate) => this.quoted(candidate)).join(separator);
    return [summary, this.glossary(), notes.join("\n")].filter(Boolean).join("\n\n");
  }

  light(sentence, scroll) {
    if (sentence === undefined) return;
    for (const node of this.lit ?? []) node?.classList.remove("lit");
    this.lit = [this.sentences[sentence], this.$(`.summary [data-sentence="${sentence}"]`)];
    for (const node of this.lit) node?.classList.add("lit");
    if (scroll) this.reveal(this.lit[0], 1 / 3);
  }

  reveal(node, share) {
    const pane = this.$(".source");
    const centre = () => {
      pane.scrollTop += node.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight * share;
    };
    centre();
    requestAnimationFrame(() => requestAnimationFrame(centre)); // paragraphs take their real height once in view
  }

  drawChip(guidance) {
    const attributes = { "data-name": guidance.name, style: colourOf(guidance), class: guidance.points.length ? "" : "missing" };
    return make("button", attributes, guidance.label, make("small"));
  }

  drawSource() {
    this.sentences = [];
    this.$(".source").replaceChildren(this.drawText());
    this.$(".source").scrollTop = 0;
  }

  drawText(paragraphs = this.data.paragraphs) {
    const text = make("div");
    for (const paragraph of paragraphs) {
      text.append(typeof paragraph === "string"
        ? make("p", { class: paragraph.length > 200 ? "aside" : "aside heading" }, paragraph)
        : make("p", {}, ...paragraph.flatMap(([number, words]) => [
          (this.sentences[number] = make("span", { "data-sentence": number }, words)), " ",
        ])));
    }
    return text;
  }

  drawAll() {
    const asked = this.data.guidances.find(({ name }) => name === this.guidance) ?? this.line;
    this.$(".about").textContent = asked.about;
    for (const chip of this.chips) chip.setAttribute("aria-pressed", chip.dataset.name === this.line.name);
    for (const button of this.$(".metrics").children) button.setAttribute("aria-pressed", button.dataset.metric === this.metric);
    this.$(".notes").textContent = this.notes.join("\n");
    this.drawPlot();
    this.drawChoice();
  }

  drawPlot() {
    const plot = this.$(".plot"), { width, height } = plot.getBoundingClientRect(), { budgets } = this.data;
    const scores = this.lines.flatMap(({ points }) => points.map((point) => 100 * point[this.metric]));
    const low = Math.floor(Math.min(...scores)), high = Math.ceil(Math.max(...scores)) + 1;
    const perWord = (width - MARGIN.left - MARGIN.right) / (budgets.at(-1) - budgets[0]);
    const bottom = height - MARGIN.bottom;
    this.x = (words) => MARGIN.left + (words - budgets[0]) * perWord;
    this.wordsAt = (x) => budgets[0] + (x - MARGIN.left) / perWord;
    this.y = (score) => bottom - ((score - low) / (high - low)) * (bottom - MARGIN.top);
    const others = this.lines.filter((line) => line !== this.line);
    const title = this.metric === "rouge1" ? "ROUGE-1" : "ROUGE-2";
    plot.replaceChildren(
      make("text", { x: 0, y: bottom / 2 }, this.data.estimated ? `Estimated` : `Measured`),
      make("text", { x: 0, y: bottom / 2 + 14 }, `${title} F1`),
      ...ticks(low, high, 5).flatMap((score) => [
        make("line", { class: "grid", x1: MARGIN.left, x2: width - MARGIN.right, y1: this.y(score), y2: this.y(score) }),
        make("text", { x: MARGIN.left - 8, y: this.y(score) + 4, "text-anchor": "end" }, score),
      ]),
      ...ticks(budgets[0], budgets.at(-1), width / 70).map((words) =>
        make("text", { x: this.x(words), y: height - 3, "text-anchor": "middle" }, words)),
      ...[...others, this.line].map((line) => make("polyline", {
        style: colourOf(line),
        class: `${line === this.line ? "selected" : ""} ${line.note ? "unfair" : ""}`,
        points: line.points.map((point, i) => `${this.x(budgets[i])},${this.y(100 * point[this.metric])}`).join(" "),
      })),
      (this.cursor = make("line", { class: "cursor", y1: MARGIN.top, y2: bottom })),
      (this.dot = make("circle", { r: 6, style: colourOf(this.line) })),
    );
  }

  drawChoice() {
    const { stop, chosen } = this, budget = this.data.budgets[stop], x = this.x(budget);
    const exact = this.$(".exact input");
    this.$(".slider").value = budget;
    if (!exact.matches(":focus")) exact.value = budget;
    for (const name of ["x1", "x2"]) this.cursor.setAttribute(name, x);
    this.dot.setAttribute("cx", x);
    this.dot.setAttribute("cy", this.y(100 * this.line.points[stop][this.metric]));
    this.chips.forEach((chip, i) => {
      const { points } = this.data.guidances[i];
      chip.querySelector("small").textContent = points.length ? percent(points[stop][this.metric]) : "";
    });
    this.$(".origin").textContent = this.origin;
    for (const node of this.used) node.classList.remove("used");
    this.used = chosen.map(({ sentence }) => this.sentences[sentence]);
    for (const node of this.used) node.classList.add("used");
    this.$(".summary").replaceChildren(...chosen.map((candidate) => this.drawSentence(candidate)));
    this.$(".glossary").textContent = chosen.length ? this.glossary() : "No whole sentence fits this budget.";
    const words = chosen.reduce((sum, candidate) => sum + candidate.words, 0);
    const unmet = this.data.pinned.filter((pinned) => !chosen.some(({ sentence }) => sentence === pinned)).length;
    this.$(".length").textContent = `${words} of ${budget} words${unmet ? `; no room for ${unmet} pinned` : ""}`;
  }

  drawSentence({ text, sentence, generated }) {
    const pinned = this.data.pinned.includes(sentence), kind = generated ? "generated" : "quoted";
    return make(
      "li", { "data-sentence": sentence },
      make("span", { class: "text" }, text),
      make("span", { class: `kind ${kind}` }, pinned ? `${kind}, pinned` : kind),
      make(
        "span", { class: "actions" },
        make("button", { "data-kind": "pin", "data-text": text }, pinned ? "Unpin" : "Pin"),
        make("button", { "data-kind": "ban" }, "Ban"),
      ),
    );
  }
}
