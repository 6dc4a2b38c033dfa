// One trip's part of the page: its two panes and the text around them.

const ARROWS = [["↖", "↑", "↗"], ["←", "rest", "→"], ["↙", "↓", "↘"]];

function newElement(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function percent(chance) {
  const digits = chance > 0 && chance < 0.1 ? 1 : 0;
  return chance > 0 && chance < 0.001 ? "<0.1%" : `${(100 * chance).toFixed(digits)}%`;
}

const inBrackets = (place) => `(${place.join(", ")})`;

/** A cell, or in a maze the wall or post between cells. */
function nameOf(place) {
  if (place.every(Number.isInteger)) return inBrackets(place);
  const [low, high] = [Math.floor, Math.ceil].map((round) => inBrackets(place.map(round)));
  return `between ${low} and ${high}`;
}

class Card {
  constructor(trip, style) {
    Object.assign(this, { trip, style });
    this.element = document.getElementById("card").content.firstElementChild.cloneNode(true);
    this.part("h1").textContent = trip.title || "Replay";
    this.part(".subtitle").textContent = trip.subtitle;
    for (const name of ["h1", ".subtitle"]) this.part(name).title = this.part(name).textContent;
    if (trip.omission) this.part("figure + figure figcaption").append(`, with ${trip.omission}`);
    this.panes = [new Pane(this.part(".belief"), trip, style, true),
                  new Pane(this.part(".truth"), trip, style, false)];
    this.part(".note").hidden = !trip.hasNotes;
    this.part(".risks").hidden = !trip.steps.some((step) => step.risk.length);
    this.part(".pointer").hidden = trip.isCrowd;
    for (const pane of this.panes) {
      const point = (event) => this.pointAt(pane.toCells([event.offsetX, event.offsetY]));
      pane.canvas.addEventListener("pointermove", point);
      pane.canvas.addEventListener("pointerdown", point);
      pane.canvas.addEventListener("pointerleave", (event) => {
        if (event.pointerType !== "touch") this.pointAt(null);  // a finger leaves as it lifts
      });
    }
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  wholeMapCamera() {
    const { clientWidth, clientHeight } = this.panes[0].canvas;
    return wholeMapCamera(this.trip, clientWidth, clientHeight);
  }

  draw(camera) {
    for (const pane of this.panes) pane.draw(camera);
    this.part(".status").textContent = this.status();
    this.part(".note").textContent = this.trip.now.note;
    this.part(".risks").replaceChildren(...this.risks());
    this.pointAt(this.pointer);
  }

  status() {
    const { step, lastStep, isCrowd, metres, seconds, outcome, now } = this.trip;
    const count = now.collisions.length;
    const place = inBrackets(isCrowd ? metres[step] : this.trip.placeOf(now.position));
    return [
      isCrowd ? `${seconds[step].toFixed(1)} s at ${place} m` : `step ${step} at ${place}`,
      count && `${count} collision${count > 1 ? "s" : ""}`,
      step === lastStep && outcome,
    ].filter(Boolean).join(", ");
  }

  /** Each move's chance of a collision, with the chosen move outlined. */
  risks() {
    const { risk, move } = this.trip.now;
    const chips = risk.map(([dx, dy, chance]) => {
      const chip = newElement("span", `${ARROWS[dy + 1][dx + 1]} ${percent(chance)}`);
      const tint = 100 * Math.sqrt(chance);
      chip.classList.toggle("chosen", dx === move[0] && dy === move[1]);
      chip.style.background = `color-mix(in srgb, var(--forecast) ${tint}%, white)`;
      return chip;
    });
    return chips.length ? [newElement("span", "Risk of each move", "label"), ...chips] : [];
  }

  /** Describe the cell under the pointer, with its forecast in figures. */
  pointAt(point) {
    this.pointer = point;
    const { trip } = this;
    const [x, y] = point?.map((coordinate, axis) => trip.squareAt(axis, coordinate)) ?? [-1, -1];
    let text = "";
    if (x >= 0 && y >= 0 && !trip.isCrowd) {
      const state = { [FREE]: "free", [BLOCKED]: "wall", [UNSEEN]: "not seen" };
      const chances = trip.now.forecast
        .filter((row) => row[0] === x && row[1] === y)
        .map(([, , ahead, chance]) => `${percent(chance / trip.chanceUnit)} in ${ahead}`);
      text = `${nameOf(trip.placeOf([x, y]))}: ${state[trip.belief[y * trip.width + x]]}`;
      if (chances.length) text += `; chance of a mover, by steps ahead: ${chances.join(", ")}`;
    }
    this.part(".pointer").textContent = text;
  }
}
