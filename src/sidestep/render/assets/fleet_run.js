// A fleet's run: reading it from the page, and drawing one step of it.

const TRAIL = 30; // steps of a followed agent's way that are drawn, behind it and ahead

class FleetRun {
  constructor([run, ...frames]) {
    Object.assign(this, run);
    [this.width, this.height] = run.size;
    // Each frame's `places` are the x and y of every agent, then every goal, then every mover.
    let last = new Int16Array(frames[0].moved.length);
    this.frames = frames.map(({ moved, ...frame }) => {
      last = last.map((value, index) => value + moved[index]);
      return { ...frame, places: last };
    });
    this.visits = new Int32Array(this.walls.length);
    this.counted = 0;
    this.ground = new OffscreenCanvas(this.width, this.height);
    this.pixels = new ImageData(this.width, this.height);
  }

  place(step, index) {
    return this.frames[step].places.subarray(2 * index, 2 * index + 2);
  }

  rgb(ink) {
    return [1, 3, 5].map((at) => parseInt(this.inks[ink].slice(at, at + 2), 16));
  }

  countVisits(step) {
    while (this.counted !== step + 1) {
      const forwards = this.counted <= step;
      const { places } = this.frames[forwards ? this.counted++ : --this.counted];
      for (let at = 0; at < 2 * this.agents; at += 2) {
        this.visits[places[at + 1] * this.width + places[at]] += forwards ? 1 : -1;
      }
    }
  }

  // A pixel for each cell. Returns the share of the map that is known.
  paintGround(step, showsTraffic) {
    this.countVisits(step);
    const visited = this.visits.reduce((count, visits) => count + (visits > 0), 0);
    const busy = Math.max((3 * this.agents * (step + 1)) / visited, 10);
    const [free, wall, unseenFree, unseenWall, hot] =
      ["free", "wall", "unseen_free", "unseen_wall", "forecast"].map((ink) => this.rgb(ink));
    const { data } = this.pixels;
    let known = 0;
    this.walls.forEach((isWall, cell) => {
      const isKnown = this.discovered[cell] <= step;
      const base = isKnown ? (isWall ? wall : free) : isWall ? unseenWall : unseenFree;
      const heat = showsTraffic ? this.heat * Math.min(this.visits[cell] / busy, 1) : 0;
      for (let part = 0; part < 3; part++) {
        data[4 * cell + part] = base[part] + heat * (hot[part] - base[part]);
      }
      data[4 * cell + 3] = 255;
      known += isKnown;
    });
    this.ground.getContext("2d").putImageData(this.pixels, 0, 0);
    return known / this.walls.length;
  }

  // `pen` is scaled so that cell (x, y) is centred on those coordinates. `pixel` is in cells.
  draw(pen, pixel, step, followed, showsGoals) {
    const { agents } = this;
    const { hit, inSight } = this.frames[step];
    const radius = Math.max(0.42, 1.2 * pixel);
    const marks = (shape, ink, size, indices) =>
      drawMarks(pen, shape, this.inks[ink], size, indices.map((index) => this.place(step, index)));
    const everyone = [...Array(agents).keys()];
    const movers = (seen) => inSight.flatMap((flag, at) => (flag === seen ? [2 * agents + at] : []));
    pen.imageSmoothingEnabled = pixel > 1;
    pen.drawImage(this.ground, -0.5, -0.5);
    if (showsGoals) marks("diamond", "goal", 0.75 * radius, everyone.map((at) => agents + at));
    if (followed !== null) {
      this.drawWay(pen, followed, step - TRAIL, step, "trail", radius);
      this.drawWay(pen, followed, step, step + TRAIL, "plan", radius);
    }
    marks("ring", "hidden_mover", radius, movers(0));
    marks("disc", "mover", radius, movers(1));
    marks("disc", "agent", radius, everyone);
    marks("cross", "collision", 2 * radius, hit);
    if (followed !== null) {
      marks("ring", "text", 2 * radius, [followed]);
      marks("diamond", "goal", 2 * radius, [agents + followed]);
    }
  }

  drawWay(pen, agent, first, last, ink, radius) {
    pen.beginPath();
    for (let step = Math.max(first, 0); step <= last && step < this.frames.length; step++) {
      pen.lineTo(...this.place(step, agent));
    }
    Object.assign(pen, { strokeStyle: this.inks[ink], lineWidth: radius / 2, lineJoin: "round" });
    pen.stroke();
  }
}

function drawMarks(pen, shape, colour, radius, places) {
  Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: radius / 3 });
  for (const [x, y] of places) {
    const line = (...corners) => corners.forEach(([dx, dy]) => pen.lineTo(x + dx * radius, y + dy * radius));
    pen.beginPath();
    if (shape === "disc" || shape === "ring") pen.arc(x, y, radius, 0, 2 * Math.PI);
    if (shape === "diamond") line([0, -1], [1, 0], [0, 1], [-1, 0]);
    if (shape === "square") line([-1, -1], [1, -1], [1, 1], [-1, 1]);
    if (shape === "cross") line([-1, -1], [1, 1], [0, 0], [1, -1], [-1, 1]);
    if (shape === "ring" || shape === "cross") pen.stroke();
    else pen.fill();
  }
}
