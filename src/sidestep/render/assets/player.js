// The controls: time, the camera that all panes share, and the keys and buttons that drive them.

const STEPS_PER_SECOND = 10;  // on a grid; a crowd plays in real time
// The agent's radius, in pixels. A robot's room to pass is a matter of less than its radius.
const LEAST_BODY = 3, LEAST_ROBOT = 8, CLOSE_BODY = 10, LARGEST_BODY = 80;
const ZOOM_STEP = 1.5;
const TAP_PIXELS = 6;  // a press that moves less than this is no drag

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

class Player {
  constructor(trips, style) {
    this.cards = trips.map((trip) => new Card(trip, style));
    const [longest] = [...trips].sort((a, b) => b.lastStep - a.lastStep);
    this.lastStep = longest.lastStep;
    const duration = longest.seconds.at(-1);
    this.rate = duration > 0 ? this.lastStep / duration : STEPS_PER_SECOND;
    this.body = Math.max(longest.agentRadius, longest.moverRadius);
    this.collisions = trips.flatMap((trip) => trip.collisions).sort((a, b) => a - b);
    this.step = 0;
    this.playing = false;
    this.scale = null;  // pixels per cell; null fits the whole map
    this.centre = null;  // null follows the agent

    byId("cards").append(...this.cards.map((card) => card.element));
    byId("cards").classList.toggle("pair", this.cards.length === 2);
    byId("scrubber").max = this.lastStep;
    this.proofs = trips.map((trip) => trip.proofBegins).filter((step) => step !== null);
    for (const [steps, kind] of [[this.collisions, "collision"], [this.proofs, "proof"]]) {
      for (const step of steps) {
        const tick = byId("ticks").appendChild(newElement("i", "", kind));
        tick.style.left = `${100 * step / this.lastStep}%`;
      }
    }
    byId("collisions").hidden = !this.collisions.length;
    byId("proof").hidden = !this.proofs.length;
    this.leastBody = longest.isCrowd ? LEAST_ROBOT : LEAST_BODY;
  }

  /** Open on the agent if the whole map would make it tiny. A hidden page cannot tell yet. */
  chooseFirstView() {
    const fitted = this.cards[0].wholeMapCamera().scale;
    if (this.opened || !(fitted > 0)) return;
    this.opened = true;
    if (fitted * this.body < this.leastBody) this.follow();
  }

  cameraFor(card) {
    if (this.scale === null) return card.wholeMapCamera();
    const [x, y] = this.centre ?? card.trip.now.position;
    return { x, y, scale: this.scale };
  }

  draw() {
    this.chooseFirstView();
    for (const card of this.cards) {
      card.trip.seek(this.step);
      card.draw(this.cameraFor(card));
    }
    byId("scrubber").value = this.step;
    byId("counter").textContent = `${this.step} / ${this.lastStep}`;
    byId("play").textContent = this.playing ? "Pause" : "Play";
    byId("previous-collision").disabled = this.collisionBefore() === undefined;
    byId("next-collision").disabled = this.collisionAfter() === undefined;
    byId("whole").ariaPressed = this.scale === null;
    byId("follow").ariaPressed = this.scale !== null && this.centre === null;
  }

  collisionBefore() {
    return this.collisions.findLast((step) => step < this.step);
  }

  collisionAfter() {
    return this.collisions.find((step) => step > this.step);
  }

  nextProof() {
    return this.proofs.find((step) => step > this.step) ?? this.proofs[0];
  }

  goTo(step = this.step) {
    this.pause();
    this.step = clamp(step, 0, this.lastStep);
  }

  pause() {
    cancelAnimationFrame(this.animation);
    this.playing = false;
  }

  togglePlay() {
    if (this.playing) return this.pause();
    this.playing = true;
    let progress = this.step < this.lastStep ? this.step : 0, then;
    const advance = (now) => {
      const seconds = Math.min((now - (then ?? now)) / 1000, 0.5);  // a hidden tab does not run on
      then = now;
      progress = Math.min(progress + seconds * this.rate * byId("speed").value, this.lastStep);
      this.playing = progress < this.lastStep;
      if (this.playing) this.animation = requestAnimationFrame(advance);
      if (Math.floor(progress) === this.step && this.playing) return;
      this.step = Math.floor(progress);
      this.draw();
    };
    this.animation = requestAnimationFrame(advance);
  }

  /** Zoom about a point, in cells, or else about the middle of the view. */
  zoom(factor, point) {
    const { x, y, scale } = this.cameraFor(this.cards[0]);
    const follows = this.scale === null ? !point : this.centre === null;
    const fitted = this.cards[0].wholeMapCamera().scale;
    const wanted = Math.min(scale * factor, Math.max(LARGEST_BODY / this.body, 2 * fitted));
    const [fixedX, fixedY] = point ?? [x, y], shrink = scale / wanted;
    this.scale = wanted > 1.001 * fitted ? wanted : null;
    this.centre = follows ? null : [fixedX + (x - fixedX) * shrink, fixedY + (y - fixedY) * shrink];
  }

  pan(card, dx, dy) {
    if (this.scale === null) return;
    const { x, y, scale } = this.cameraFor(card), { width, height } = card.trip;
    this.centre = [clamp(x - dx / scale, 0, width), clamp(y - dy / scale, 0, height)];
  }

  follow() {
    this.centre = null;
    const fitted = this.cards[0].wholeMapCamera().scale;
    this.scale ??= Math.max(CLOSE_BODY / this.body, ZOOM_STEP * fitted);
  }
}

function connectControls(player) {
  const stride = (event) => (event.shiftKey ? 10 : 1);
  const controls = [  // a button's id, its keys, and what they do
    ["play", [" "], () => player.togglePlay()],
    ["back", ["arrowleft"], (event) => player.goTo(player.step - stride(event))],
    ["forward", ["arrowright"], (event) => player.goTo(player.step + stride(event))],
    [null, ["home"], () => player.goTo(0)],
    [null, ["end"], () => player.goTo(player.lastStep)],
    ["previous-collision", ["p"], () => player.goTo(player.collisionBefore())],
    ["next-collision", ["n"], () => player.goTo(player.collisionAfter())],
    ["proof", [], () => player.goTo(player.nextProof())],
    ["zoom-in", ["+", "="], () => player.zoom(ZOOM_STEP)],
    ["zoom-out", ["-"], () => player.zoom(1 / ZOOM_STEP)],
    ["whole", ["0"], () => { player.scale = null; }],
    ["follow", ["f"], () => player.follow()],
  ];
  const perform = (action) => (event) => {
    event.preventDefault();
    action(event);
    player.draw();
  };
  for (const [id, , action] of controls) byId(id)?.addEventListener("click", perform(action));
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;  // the browser's own shortcuts
    if (event.key === " " && event.target.matches("button, select")) return;  // it is theirs
    const control = controls.find(([, keys]) => keys.includes(event.key.toLowerCase()));
    if (control) perform(control[2])(event);
  });
  byId("scrubber").addEventListener("input", perform((event) => player.goTo(+event.target.value)));
  for (const card of player.cards) {
    for (const pane of card.panes) connectPointer(player, card, pane);
  }
  new ResizeObserver(() => player.draw()).observe(byId("cards"));
}

/** The wheel or two fingers zoom, and dragging pans. */
function connectPointer(player, card, pane) {
  const { canvas } = pane, pressed = new Map();  // where each pointer is, in the canvas
  let dragging = false;
  const placeOf = (event) => [event.offsetX, event.offsetY];
  const grip = () => {
    const [[x, y], [otherX, otherY] = [x, y]] = pressed.values();
    const middle = [(x + otherX) / 2, (y + otherY) / 2];
    return { middle, span: Math.hypot(x - otherX, y - otherY) };
  };
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    player.zoom(Math.exp(-event.deltaY / 400), pane.toCells(placeOf(event)));
    player.draw();
  });
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, placeOf(event));
    dragging = pressed.size > 1;
  });
  for (const ending of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(ending, (event) => pressed.delete(event.pointerId));
  }
  canvas.addEventListener("pointermove", (event) => {
    if (!pressed.has(event.pointerId)) return;
    const [x, y] = pressed.get(event.pointerId), before = grip();
    dragging ||= Math.hypot(event.offsetX - x, event.offsetY - y) > TAP_PIXELS;
    if (!dragging) return;
    pressed.set(event.pointerId, placeOf(event));
    const { middle, span } = grip();
    if (span && before.span) player.zoom(span / before.span, pane.toCells(before.middle));
    player.pan(card, middle[0] - before.middle[0], middle[1] - before.middle[1]);
    player.draw();
  });
}

function fillLegend(style) {
  for (const [shape, ink, label] of style.legend) {
    const canvas = Object.assign(document.createElement("canvas"), { width: 40, height: 40 });
    const pen = canvas.getContext("2d");
    pen.scale(2, 2);
    if (shape === "line" || shape === "dots") {
      drawLine(pen, style.inks[ink], [[3, 10], [18, 10]], 3.5, shape === "dots");
    } else {
      drawMarks(pen, style, shape, ink, [[10, 10]], shape in style.outlines ? 9 : 6.5);
    }
    byId("legend").appendChild(newElement("li", label)).prepend(canvas);
  }
}

const { style, trips } = await unpack();
for (const [ink, colour] of Object.entries(style.inks)) {
  document.documentElement.style.setProperty(`--${ink}`, colour);
}
fillLegend(style);
const player = new Player(trips, style);
connectControls(player);
player.draw();
