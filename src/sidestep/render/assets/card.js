// One run's part of the page: its panes and the words around them.

const CAPTIONS = { belief: "What it believes", truth: "The truth", both: "" };
const ARROWS = [["↖", "↑", "↗"], ["←", "rest", "→"], ["↙", "↓", "↘"]];
const FACING = ["up", "right", "down", "left"];

function newElement(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function percent(chance) {
  const digits = chance > 0 && chance < 0.1 ? 1 : 0;
  return chance > 0 && chance < 0.001 ? "<0.1%" : `${(100 * chance).toFixed(digits)}%`;
}

const inBrackets = (...place) => `(${place.join(", ")})`;
const joined = (separator, ...parts) => parts.filter(Boolean).join(separator);

class Card {
  constructor(run, style) {
    Object.assign(this, { run, style });
    this.element = document.getElementById("card").content.firstElementChild.cloneNode(true);
    this.part("h1").textContent = run.title || "Replay";
    this.part(".subtitle").textContent = run.subtitle;
    for (const name of ["h1", ".subtitle"]) this.part(name).title = this.part(name).textContent;
    this.panes = Object.keys(run.panes).map((kind) => {
      const caption = joined(", with ", CAPTIONS[kind], kind === "truth" && run.omission);
      const canvas = newElement("canvas", "", kind), figure = newElement("figure", "");
      this.part(".panes").appendChild(figure).append(newElement("figcaption", caption), canvas);
      return new Pane(canvas, run, style, kind);
    });
    this.isFleet = "waits" in run.tables;
    this.element.classList.toggle("fleet", this.isFleet);
    this.part(".note").hidden = !run.notes.some(Boolean);
    this.part(".agent").hidden = !this.isFleet;
    this.part(".risks").hidden = !run.tables.risk?.dx.length;
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  arrangePanes() {
    const { clientWidth: width, clientHeight: height, classList } = this.part(".panes");
    const scaleIn = (...room) => wholeMapCamera(this.run, ...room).scale;
    classList.toggle("stacked", scaleIn(width, height / 2) > scaleIn(width / 2, height));
  }

  wholeMapCamera() {
    const { clientWidth, clientHeight } = this.panes[0].canvas;
    return wholeMapCamera(this.run, clientWidth, clientHeight);
  }

  draw(camera, isShown) {
    const { run } = this, layers = run.layers.filter(isShown);
    for (const pane of this.panes) pane.draw(camera, layers);
    this.panes.at(-1).drawOverlays(layers);
    this.part(".status").textContent = run.statuses[run.step];
    this.part(".note").textContent = run.notes[run.step];
    this.part(".agent").textContent = this.isFleet ? this.describeAgent(run.chosen) : "";
    this.part(".risks").replaceChildren(...this.risks());
    this.pointAt(this.pointer);
  }

  /** Where one of a fleet is, what it is about, and what holds it up. */
  describeAgent(agent) {
    if (agent === null) return "Click or tap an agent to see what it is doing.";
    const { run } = this, { activities, jobs, names, reasons } = run.words;
    const nameOf = (number) => names[number] ?? number;
    const [[self], [goal], [wait]] =
      ["agents", "goals", "waits"].map((table) => run.records(table, agent));
    if (!self.present) return `Agent ${nameOf(agent)} is away`;
    const isThere = goal.x === self.x && goal.y === self.y;
    const whom = wait?.other >= 0 ? `agent ${nameOf(wait.other)}`
      : wait?.given ? `a mover at ${inBrackets(wait.x, wait.y)}` : "another";
    const [, , collision] = run.collisions.find(([step, who]) => step === run.step && who === agent)
      ?? [];
    const words = reasons[wait?.reason];
    const doing = collision ?? (words?.endsWith(" ") ? words + whom
      : wait?.given ? `${words} (${whom})` : words);
    return joined(": ", joined(", ",
      `Agent ${nameOf(agent)} at ${inBrackets(self.x, self.y)}`,
      "turn" in self && `facing ${FACING[self.turn / 90]}`,
      self.job >= 0 && `${self.begun ? "on" : "going to"} job ${jobs[self.job]}`,
      goal.given && !isThere && `bound for ${inBrackets(goal.x, goal.y)}`,
    ), doing ?? activities[self.activity]);
  }

  /** Each move's chance of a collision, with the chosen move outlined. */
  risks() {
    const [move] = this.run.records("move");
    const chips = this.run.records("risk").map(({ dx, dy, chance }) => {
      const share = chance / this.style.certain, tint = 100 * Math.sqrt(share);
      const chip = newElement("span", `${ARROWS[dy + 1][dx + 1]} ${percent(share)}`);
      chip.classList.toggle("chosen", dx === move?.x && dy === move.y);
      chip.style.background = `color-mix(in srgb, var(--forecast) ${tint}%, white)`;
      return chip;
    });
    return chips.length ? [newElement("span", "Risk of each move", "label"), ...chips] : [];
  }

  /** Describe what lies under the pointer, with its forecast or its heat in figures. */
  pointAt(pointer) {
    this.pointer = pointer;
    const { run } = this, point = pointer?.pane.toCells(...pointer.pixel) ?? [NaN, NaN];
    const [x, y] = point.map((coordinate, axis) => run.squareAt(axis, coordinate));
    const cell = y * run.width + x;
    this.part(".pointer").textContent = x < 0 || y < 0 ? "" : joined("; ",
      `${this.nameOf(run.is_metric ? point : [x, y])}: ${this.groundAt(cell, pointer.pane.kind)}`,
      this.chancesAt(x, y),
      ...run.layers.filter(({ shape }) => shape === "heat")
        .map((layer) => `steps of ${layer.label}: ${run.heat(layer)[cell]}`));
  }

  /** A place as users count it. In a maze, walls and posts lie between the cells. */
  nameOf([x, y]) {
    const [across, down, first] = this.run.user_frame;
    const place = first.map((origin, axis) => origin + x * across[axis] + y * down[axis]);
    if (this.run.is_metric) return `${inBrackets(...place.map((metres) => metres.toFixed(2)))} m`;
    const [low, high] = [Math.floor, Math.ceil].map((round) => inBrackets(...place.map(round)));
    return low === high ? low : `between ${low} and ${high}`;
  }

  groundAt(cell, kind) {
    const code = this.run.ground[cell];
    const state = kind === "truth" ? +(code === WALL) : this.run.belief[cell];
    if (state === UNSEEN) return "not seen";
    return state === BLOCKED ? "wall" : this.style.groundNames[code === WALL ? 0 : code];
  }

  chancesAt(x, y) {
    const chances = this.run.records("forecast")
      .filter((row) => row.x === x && row.y === y && row.chance)
      .map(({ ahead, chance }) => `${percent(chance / this.style.certain)} in ${ahead}`);
    return chances.length && `chance of a mover, by steps ahead: ${chances.join(", ")}`;
  }
}
