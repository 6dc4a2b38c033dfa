// The data that player.py packs, and the state of a trip at any step.

const FREE = 0, BLOCKED = 1, UNSEEN = -1;

/** The page's style and trips. */
async function unpack() {
  const lines = (await readLines()).reverse();
  const next = () => JSON.parse(lines.pop());
  const style = next(), trips = [];
  while (lines.length) trips.push(new Trip(next(), next));
  return { style, trips };
}

/** A table's rows, from columns of running differences. */
function rowsOf(columns, unit = 1) {
  const sums = columns.map(() => 0);
  return (columns[0] ?? []).map((_, row) =>
    columns.map((column, index) => (sums[index] += column[row]) / unit));
}

class Trip {
  constructor(data, nextStep) {
    Object.assign(this, data);
    [this.width, this.height] = data.edges.map((edges) => edges.length - 1);
    for (const name of ["walk", "goals", "route"]) this[name] = rowsOf(data[name], data.unit);
    this.lastStep = this.walk.length - 1;

    const bits = bytesOf(data.walls);
    this.truth = new Int8Array(this.width * this.height)
      .map((_, cell) => (bits[cell >> 3] >> (7 - (cell & 7))) & 1);
    this.belief = this.known ? this.truth.slice() : this.truth.map(() => UNSEEN);
    this.step = -1;

    let last = [];
    this.steps = this.walk.map(() => {
      const { moved, ...step } = nextStep();
      const movers = Int32Array.from(moved);
      if (movers.length === last.length) last.forEach((value, i) => { movers[i] += value; });
      last = movers;
      return { movers, ...step };
    });
  }

  /** Go to a step, forwards or backwards. A trip that has ended stays at its last. */
  seek(wanted) {
    const step = Math.min(wanted, this.lastStep);
    if (step === this.step) return;
    while (this.step < step) this.takeIn(this.steps[++this.step]);
    while (this.step > step) this.forget(this.steps[this.step--]);
    const { movers, tables, move, risk, note } = this.steps[step];
    this.now = {
      position: this.walk[step],
      movers: Array.from({ length: movers.length / 2 },
        (_, i) => [movers[2 * i] / this.unit, movers[2 * i + 1] / this.unit]),
      plan: this.planAt(step),
      move,
      note,
      risk: risk.map(([dx, dy, chance]) => [dx, dy, chance / this.riskUnit]),
      collisions: this.collisions.filter((earlier) => earlier <= step),
      proving: this.proofBegins !== null && step >= this.proofBegins,
    };
    for (const name in tables) this.now[name] = rowsOf(tables[name], this.unit);
  }

  takeIn(step) {
    step.replaced = [];
    for (const [x, y, state] of rowsOf(step.seen)) {
      const cell = y * this.width + x;
      step.replaced.push([cell, this.belief[cell]]);
      this.belief[cell] = state;
    }
  }

  forget(step) {
    for (const [cell, state] of step.replaced.reverse()) this.belief[cell] = state;
  }

  /** A plan is its own head, followed by the last `kept` cells of the plan before it. */
  planAt(step) {
    const parts = [];
    for (let wanted = Infinity; wanted > 0; step--) {
      const { planHead, kept } = this.steps[step];
      if (wanted > kept) parts.push(rowsOf(planHead, this.unit).slice(kept - wanted));
      wanted = Math.min(wanted, kept);
    }
    return parts.flat();
  }

  /** A square as users count it. A maze's walls lie halfway between its cells. */
  placeOf(square) {
    return this.userCoordinates.map(([first, stride], axis) => first + stride * square[axis]);
  }

  /** The column (axis 0) or row (axis 1) at a coordinate, or -1 off the map. */
  squareAt(axis, coordinate) {
    const edges = this.edges[axis], near = Math.round(coordinate);
    return [near, near - 1, near + 1]
      .find((square) => edges[square] <= coordinate && coordinate < edges[square + 1]) ?? -1;
  }
}
