// 3M's insides: the copy gate for each word, and the MMR scores as each sentence ends.

const share = (value) => `${Math.round(100 * value)}%`;

function stretch(values) {
  const low = Math.min(...values), high = Math.max(...values);
  return { low, high, strength: (value) => `--strength: ${share(high > low ? (value - low) / (high - low) : 0.5)}` };
}

class Insides {
  constructor(root) {
    this.$ = (selector) => root.querySelector(selector);
    this.$(".map").onpointerover = ({ target }) => {
      if (target.title) this.$(".pointed").textContent = target.title;
    };
  }

  update({ data }) {
    this.drawWords(data.sentences);
    this.drawMap(data);
  }

  drawWords(sentences) {
    const { low, high, strength } = stretch(sentences.flatMap(({ words }) => words.map(([, gate]) => gate)));
    this.$(".scale").hidden = !Number.isFinite(low);
    [this.$(".least").textContent, this.$(".most").textContent] = [share(low), share(high)];
    this.$(".written").replaceChildren(...sentences.map(({ words, instead }) => make(
      "li", {},
      make(instead ? "s" : "span", {}, ...words.flatMap(([word, gate]) =>
        [make("span", { class: "word", style: strength(gate), title: `${share(gate)} copied` }, word), " "])),
      ...(instead ? [make("div", { class: "quiet" }, `${words.length ? "Gave way to" : "Added by MMR"}: ${instead}`)] : []),
    )));
  }

  drawMap({ minors, rows, hint }) {
    this.$(".map").style.gridTemplateColumns = `auto repeat(${minors.length}, minmax(0, 1fr))`;
    this.$(".pointed").textContent = hint;
    const heads = Map.groupBy(minors, ({ document }) => document);
    this.$(".map").replaceChildren(...(rows.length ? [
      make("span"),
      ...[...heads].map(([document, own]) =>
        make("span", { class: "head", style: `${tint(own[0].colour)}; grid-column: span ${own.length}` }, document)),
      ...rows.flatMap((scores, row) => {
        const { strength } = stretch(scores);
        return [make("span", { class: "quiet" }, row ? `after ${row}` : "at first"), ...scores.map((score, i) => make("i", {
          style: `${tint(minors[i].colour)}; ${strength(score)}`,
          title: `MMR ${score.toFixed(3)}. Document ${minors[i].document}: ${minors[i].text}`,
        }))];
      }),
    ] : []));
  }
}
