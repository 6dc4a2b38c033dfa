// The scenes that player.py packs, and the state of each at any step. scene.py explains the names.

const FREE = 0, BLOCKED = 1, UNSEEN = -1;
const WALL = 1;  // among the codes of the ground

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** The page's style and runs. */
async function unpack() {
  const text = atob(document.getElementById("data").textContent);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const buffer = await new Response(stream).arrayBuffer(), end = buffer.byteLength - 4;
  const header = buffer.slice(new DataView(buffer).getUint32(end, true), end);
  const { style, runs } = JSON.parse(new TextDecoder().decode(header));
  return { style, runs: runs.map((run) => new Run(run, buffer)) };
}

function columnIn(buffer, { offset, length, width, lag, precision }) {
  const values = new { 1: Int8Array, 2: Int16Array, 4: Int32Array }[width](buffer, offset, length);
  for (let i = lag; i < length; i++) values[i] += values[i - lag];
  return precision ? new Float32Array(values).map((value) => value / precision) : values;
}

class Run {
  constructor(data, buffer) {
    Object.assign(this, data);
    [this.width, this.height] = data.edges.map((edges) => edges.length - 1);
    this.lastStep = data.statuses.length - 1;
    this.ground = columnIn(buffer, data.ground);
    for (const table of Object.values(this.tables)) {
      for (const name in table) table[name] = columnIn(buffer, table[name]);
    }
    this.belief = new Int8Array(this.ground.length).fill(this.known ? FREE : UNSEEN);
    if (this.known) this.ground.forEach((code, cell) => { this.belief[cell] = code === WALL; });
    this.replaced = new Int8Array(this.tables.seen.x.length);  // by each row of `seen`
    this.heats = new Map();
    this.step = -1;
  }

  /** Go to a step, forwards or backwards. A run that has ended stays at its last. */
  seek(wanted) {
    const step = Math.min(wanted, this.lastStep), { seen } = this.tables;
    const [from, to] = this.between(seen, this.step + 1, step);
    for (let row = from; row < to; row++) {
      this.replaced[row] = this.belief[this.cellOf(seen, row)];
      this.belief[this.cellOf(seen, row)] = seen.state[row];
    }
    for (let row = from - 1; row >= to; row--) {
      this.belief[this.cellOf(seen, row)] = this.replaced[row];
    }
    this.step = step;
  }

  cellOf(table, row) {
    return table.y[row] * this.width + table.x[row];
  }

  /** The first row of some steps, and the one after their last. */
  between({ starts }, first, last) {
    return [first, last + 1].map((step) => starts[clamp(step, 0, starts.length - 1)]);
  }

  /** The numbers of the rows that a layer draws now. */
  rows({ table: name, span = [0, 0], where, chosen }, agent = this.chosen) {
    const table = this.tables[name], rows = [];
    if (!table || (chosen && agent === null)) return rows;
    const [first, end] = this.between(table, this.step + span[0], this.step + span[1]);
    const [skip, stride] = chosen && !table.agent ? [agent, this.agents] : [0, 1];
    const column = where && table[where[0]], owners = chosen && table.agent;
    for (let row = first + skip; row < end; row += stride) {
      if ((!column || column[row] === where[1]) && (!owners || owners[row] === agent)) {
        rows.push(row);
      }
    }
    return rows;
  }

  /** A table's present rows as objects: all of them, or one agent's. */
  records(table, agent) {
    const columns = Object.entries(this.tables[table] ?? {});
    return this.rows({ table, chosen: agent !== undefined }, agent)
      .map((row) => Object.fromEntries(columns.map(([name, values]) => [name, values[row]])));
  }

  position(agent = this.chosen) {
    const { x, y } = this.tables.agents, row = this.step * this.agents + agent;
    return [x[row], y[row]];
  }

  /** For each cell, how many of a layer's rows have lain on it so far. */
  heat(layer) {
    if (!this.heats.has(layer)) {
      this.heats.set(layer, { counts: new Int32Array(this.ground.length), step: -1 });
    }
    const heat = this.heats.get(layer), table = this.tables[layer.table];
    const [from, to] = this.between(table, heat.step + 1, this.step), change = Math.sign(to - from);
    const column = table[layer.where[0]], wanted = layer.where[1], end = Math.max(from, to);
    for (let row = Math.min(from, to); row < end; row++) {
      if (column[row] === wanted) heat.counts[this.cellOf(table, row)] += change;
    }
    heat.step = this.step;
    return heat.counts;
  }

  /** The agent nearest to a point, if any is within reach of it. */
  agentNear([x, y], reach) {
    const distances = this.records("agents")
      .map((agent) => (agent.present ? Math.hypot(agent.x - x, agent.y - y) : Infinity));
    const least = distances.reduce((one, other) => Math.min(one, other));
    return least <= reach ? distances.indexOf(least) : null;
  }

  /** The column (axis 0) or row (axis 1) at a coordinate, or -1 off the map. */
  squareAt(axis, coordinate) {
    const edges = this.edges[axis], near = Math.round(coordinate);
    return [near, near - 1, near + 1]
      .find((square) => edges[square] <= coordinate && coordinate < edges[square + 1]) ?? -1;
  }
}
