// Drawing on a canvas. A camera is {x, y, scale}: the cell in the middle, and pixels per cell.

const TURN = 2 * Math.PI;
const MOST_SAMPLES = 4;  // along each side of a pixel that covers several cells
const INSET_SHARE = 0.3;  // of a pane, for the small picture of the whole map

/** Draw the same mark at each of some points, all in pixels. `heading` turns it clockwise. */
function drawMarks(pen, { inks, outlines, rimWidths }, shape, ink, points, radius, heading = 0) {
  pen.fillStyle = pen.strokeStyle = inks[ink];
  pen.lineWidth = rimWidths[shape] ?? radius / 2.5;
  pen.beginPath();
  for (const [x, y] of points) {
    const rim = (turns, share = 1) => {
      const angle = (heading + turns) * TURN;
      return [x + share * radius * Math.sin(angle), y - share * radius * Math.cos(angle)];
    };
    if (shape === "square") {
      pen.rect(x - radius, y - radius, 2 * radius, 2 * radius);
    } else if (shape in outlines) {
      pen.moveTo(...rim(...outlines[shape].at(-1)));
      for (const corner of outlines[shape]) pen.lineTo(...rim(...corner));
    } else if (shape === "cross") {
      for (const turns of [1 / 8, 3 / 8]) {
        pen.moveTo(...rim(turns));
        pen.lineTo(...rim(turns + 1 / 2));
      }
    } else {
      pen.moveTo(x + radius, y);
      pen.arc(x, y, radius, 0, TURN);
    }
  }
  if (shape in rimWidths || shape === "cross") pen.stroke();
  else pen.fill();
}

function drawLine(pen, colour, points, width, dotted = false) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.lineCap = pen.lineJoin = "round";
  pen.setLineDash(dotted ? [0, 2 * width] : []);
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  pen.stroke();
  pen.setLineDash([]);
}

function wholeMapCamera(trip, width, height) {
  const scale = 0.98 * Math.min(width / trip.width, height / trip.height);
  return { x: (trip.width - 1) / 2, y: (trip.height - 1) / 2, scale };
}

/** Colours such as "#0072b2" mixed in some shares, as one pixel of an ImageData. */
function mixedPixel(colours, shares) {
  const channels = [1, 3, 5].map((at) => colours.reduce(
    (sum, colour, i) => sum + shares[i] * parseInt(colour.slice(at, at + 2), 16), 0));
  return new Uint32Array(Uint8ClampedArray.of(...channels, 255).buffer)[0];
}

/** One view of a trip: what the agent believes, or the truth. */
class Pane {
  constructor(canvas, trip, style, isBelief) {
    Object.assign(this, { canvas, trip, style, isBelief, pen: canvas.getContext("2d") });
  }

  draw(camera, width = this.canvas.clientWidth, height = this.canvas.clientHeight) {
    if (width < 1 || height < 1) return;  // hidden, as a folded cell of a notebook is
    Object.assign(this, { camera, width, height });
    this.body = Math.max(this.trip.agentRadius, this.trip.moverRadius) * camera.scale;
    const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (this.image?.width !== across || this.image.height !== down) {
      this.image = new ImageData(across, down);
      Object.assign(this.canvas, { width: across, height: down });
    }
    this.pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.drawGround();
    this.drawContents();
  }

  drawContents() {
    if (this.isBelief) this.drawForecast();
    if (this.isBelief) this.mark("square", "route", this.trip.now.scan, 1.2);
    this.drawPaths();
    this.drawMovers();
    this.drawAgent();
    this.drawCollisions();
    if (!this.isBelief) this.drawInset();
    if (!this.isBelief && this.trip.isCrowd) this.drawRuler();
  }

  toPixels([x, y]) {
    const { camera } = this;
    return [(x - camera.x) * camera.scale + this.width / 2,
            (y - camera.y) * camera.scale + this.height / 2];
  }

  toCells([x, y]) {
    const { camera } = this;
    return [(x - this.width / 2) / camera.scale + camera.x,
            (y - this.height / 2) / camera.scale + camera.y];
  }

  mark(shape, ink, cells, radius, heading) {
    const points = cells.map((cell) => this.toPixels(cell)).filter(([x, y]) =>
      Math.min(x, y, this.width - x, this.height - y) > -radius);
    drawMarks(this.pen, this.style, shape, ink, points, radius, heading);
  }

  /** The walls. A pixel that covers several cells mixes their colours, so thin walls still show. */
  drawGround() {
    const { trip, image: { width, height }, style: { inks } } = this;
    const samples = Math.min(Math.ceil(1 / this.camera.scale / devicePixelRatio), MOST_SAMPLES);
    const squares = (axis, pixels) => Int32Array.from({ length: pixels * samples }, (_, sample) => {
      const at = (sample + 0.5) / samples / devicePixelRatio;
      return trip.squareAt(axis, this.toCells([at, at])[axis]);
    });
    const columns = squares(0, width), rows = squares(1, height);

    // A pixel's tally gains 1 for each sample of wall, and `base` for each that is unseen.
    const count = samples ** 2, base = count + 1;
    const colours = Uint32Array.from({ length: base * base }, (_, tally) => {
      const wall = tally % base / count, unseen = Math.floor(tally / base) / count;
      const free = 1 - wall - unseen;
      return mixedPixel([inks.wall, inks.unseen_free, inks.free], [wall, unseen, free]);
    });
    const states = this.isBelief ? trip.belief : trip.truth, stride = trip.width;
    const pixels = new Uint32Array(this.image.data.buffer).fill(mixedPixel([inks.paper], [1]));
    const isOnMap = (squares, pixel) =>
      squares[pixel * samples] >= 0 && squares[pixel * samples + samples - 1] >= 0;
    for (let y = 0; y < height; y++) {
      if (!isOnMap(rows, y)) continue;
      if (samples === 1 && rows[y] === rows[y - 1]) {
        pixels.copyWithin(y * width, (y - 1) * width, y * width);
        continue;
      }
      for (let x = 0; x < width; x++) {
        if (!isOnMap(columns, x)) continue;
        let tally = 0;
        for (let row = y * samples; row < (y + 1) * samples; row++) {
          for (let column = x * samples; column < (x + 1) * samples; column++) {
            const state = states[rows[row] * stride + columns[column]];
            tally += state === UNSEEN ? base : state;
          }
        }
        pixels[y * width + x] = colours[tally];
      }
    }
    this.pen.putImageData(this.image, 0, 0);
  }

  drawForecast() {
    const { trip, pen, camera: { scale } } = this;
    if (trip.isCrowd) {
      for (const [x, y, spread] of trip.now.forecast) {
        pen.globalAlpha = 0.4 * trip.moverRadius / (trip.moverRadius + spread);
        this.mark("disc", "forecast", [[x, y]], Math.max(spread * scale, 1.5));
      }
    } else {
      for (const [x, y, ahead, chance] of trip.now.forecast) {
        const fade = this.style.forecastFade ** (ahead - 1);
        pen.globalAlpha = 0.7 * fade * Math.sqrt(Math.min(chance / trip.chanceUnit, 1));
        this.mark("square", "forecast", [[x, y]], scale / 2);
      }
    }
    pen.globalAlpha = 1;
  }

  drawPaths() {
    const { trip } = this, width = Math.min(Math.max(this.body / 2, 2), 5);
    const line = (ink, cells, dotted) => drawLine(
      this.pen, this.style.inks[ink], cells.map((cell) => this.toPixels(cell)), width, dotted);
    const walked = trip.walk.slice(0, trip.step + 1);
    const proof = trip.now.proving ? walked.slice(trip.proofBegins) : [];
    line("trail", trip.now.proving ? walked.slice(0, trip.proofBegins + 1) : walked);
    line("proof", proof);
    if (trip.step === trip.lastStep) line("route", trip.route);
    if (this.isBelief) line("plan", [trip.now.position, ...trip.now.plan], true);
    this.mark("diamond", "proof", proof.slice(0, 1), Math.max(2 * this.body, 12));
    this.mark("star", "goal", trip.goals, Math.max(1.5 * this.body, 9));
  }

  drawMovers() {
    const { now, isCrowd } = this.trip, radius = this.moverRadius;
    if (isCrowd && this.isBelief) {
      this.mark("ring", "text", now.inSight, radius);
    } else if (isCrowd) {
      this.mark("disc", "mover", now.movers, radius);
    } else {
      const hidden = this.isBelief ? [] : now.movers;
      if (radius > 3) this.mark("ring", "hidden_mover", hidden, 0.75 * radius - 0.8);
      else this.mark("square", "hidden_mover", hidden, Math.min(this.camera.scale / 2, 1.5));
      this.mark("disc", "mover", now.inSight, radius);
    }
  }

  get moverRadius() {
    return Math.max(this.trip.moverRadius * this.camera.scale, 2);
  }

  get agentRadius() {
    return Math.max(this.trip.agentRadius * this.camera.scale, 4.5);
  }

  drawAgent() {
    const { position, nose } = this.trip.now, here = [position];
    this.mark("disc", "free", here, this.agentRadius + 1.5);
    this.mark("disc", "agent", here, this.agentRadius);
    this.mark("disc", "free", nose.length ? nose : here, this.agentRadius / 3);
  }

  drawCollisions() {
    const { walk, step, now } = this.trip, size = Math.max(this.body, 6);
    const crossed = now.attempts.length ? [] : now.collisions;  // crosses would hide the arrows
    this.mark("cross", "collision", crossed.map((at) => walk[at]), size);
    this.mark("hoop", "collision", now.hit, this.moverRadius + 1.5);
    for (const [x, y, dx, dy] of now.attempts) {
      const along = this.style.arrowPlace, middle = [x + along * dx, y + along * dy];
      this.mark("arrow", "collision", [middle], size, Math.atan2(dx, -dy) / TURN);
    }
    if (now.collisions.includes(step) && !now.attempts.length) {
      this.mark("ring", "collision", [now.position], 2 * this.agentRadius + 6);
    }
  }

  /** Show in a corner where this pane looks, once it is too close to tell. */
  drawInset() {
    const { trip, pen } = this;
    const side = INSET_SHARE * Math.min(this.width, this.height);
    const scale = side / Math.max(trip.width, trip.height);
    const [width, height] = [trip.width, trip.height]
      .map((cells) => Math.ceil(cells * scale) + 12);
    if (this.camera.scale < 2 * wholeMapCamera(trip, this.width, this.height).scale) return;
    this.inset ??= new Inset(document.createElement("canvas"), trip, this.style, false);
    this.inset.draw({ ...wholeMapCamera(trip, width, height), scale }, width, height);
    const left = this.width - width - 6, top = 6;
    pen.drawImage(this.inset.canvas, left, top, width, height);
    Object.assign(pen, { lineWidth: 1.5, strokeStyle: this.style.inks.agent });
    pen.strokeRect(left, top, width, height);
  }

  drawRuler() {
    const { pen } = this, pixelsPerMetre = this.camera.scale / this.trip.resolution;
    const metres = 10 ** Math.floor(Math.log10(150 / pixelsPerMetre));
    const label = `${+metres.toPrecision(1)} m`, length = metres * pixelsPerMetre;
    Object.assign(pen, { font: "14px system-ui", fillStyle: this.style.inks.free });
    pen.fillRect(6, this.height - 26, length + pen.measureText(label).width + 18, 20);
    pen.fillStyle = this.style.inks.text;
    pen.fillRect(12, this.height - 17, length, 3);
    pen.fillText(label, 18 + length, this.height - 11);
  }
}

/** The whole map, too small for anything but the agent's way across it. */
class Inset extends Pane {
  drawContents() {
    this.drawPaths();
    this.drawAgent();
  }
}
