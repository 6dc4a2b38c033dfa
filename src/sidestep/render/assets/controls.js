// The page round the player: its buttons, keys, gestures and legend.

const WHEEL_PIXELS = 400;  // of scrolling, to zoom by a factor of e
const TAP_PIXELS = 6;  // a press that moves less than this is no drag
const FINGER_PIXELS = 16;  // a tap this near to an agent chooses it
const TICKS = 500;  // places along the scrubber

/** Fill in the page, and keep its controls in step with the player. */
function buildPage(player, style) {
  const { cards, collisions, proofs, view } = player;
  for (const [ink, colour] of Object.entries(style.inks)) {
    document.documentElement.style.setProperty(`--${ink}`, colour);
  }
  byId("cards").append(...cards.map((card) => card.element));
  byId("cards").classList.toggle("pair", cards.length === 2);
  byId("scrubber").max = player.lastStep;
  byId("agent").max = Math.max(...player.runs.map((run) => run.agents)) - 1;
  if (player.runs[0].words.names?.length) listNames(player.runs[0].words.names);
  byId("collisions").hidden = !collisions.length;
  byId("proof").hidden = !proofs.length;
  byId("chooser").hidden = !cards[0].isFleet;
  const ticks = { collision: collisions.map(([step]) => step), proof: proofs };
  for (const [kind, steps] of Object.entries(ticks)) {
    for (const place of new Set(steps.map((step) => Math.round(TICKS * step / player.lastStep)))) {
      byId("ticks").appendChild(newElement("i", "", kind)).style.left = `${100 * place / TICKS}%`;
    }
  }
  for (const name of player.switches.keys()) {
    const button = Object.assign(newElement("button", name), { id: name, title: name[0] });
    byId("switches").append(button, " ");
  }
  const entries = style.legend.map((layer) => {
    const entry = byId("legend").appendChild(newElement("li", layer.label));
    entry.prepend(swatchOf(style, layer));
    return [entry, layer];
  });
  player.onDraw = () => {
    const count = collisions.length.toLocaleString("en");
    byId("scrubber").value = player.step;
    byId("counter").textContent = `${player.step} / ${player.lastStep}`;
    byId("play").textContent = player.playing ? "Pause" : "Play";
    byId("collision").textContent = player.isAtCollision
      ? `Collision ${(player.visited + 1).toLocaleString("en")} of ${count}`
      : `${count} collision${collisions.length > 1 ? "s" : ""}`;
    byId("previous-collision").disabled = player.collisionToward(-1) < 0;
    byId("next-collision").disabled = player.collisionToward(1) < 0;
    byId("whole").ariaPressed = view.scale === null;
    byId("follow").ariaPressed = view.following;
    if (document.activeElement !== byId("agent")) byId("agent").value = player.chosen ?? "";
    for (const [name, isOn] of player.switches) byId(name).ariaPressed = isOn;
    for (const [entry, layer] of entries) entry.classList.toggle("off", !player.isShown(layer));
  };
}

/** Agents that have names are chosen from a list. */
function listNames(names) {
  const list = Object.assign(document.createElement("select"), { id: "agent" });
  list.add(new Option("", ""));
  names.forEach((name, number) => list.add(new Option(name, number)));
  byId("agent").replaceWith(list);
}

function connectControls(player) {
  const { view, switches, proofs, cards: [first] } = player;
  const stride = (event) => (event.shiftKey ? 10 : 1);
  const controls = [  // a button's id, its keys, and what they do
    ["play", [" "], () => player.togglePlay()],
    ["back", ["arrowleft"], (event) => player.goTo(player.step - stride(event))],
    ["forward", ["arrowright"], (event) => player.goTo(player.step + stride(event))],
    [null, ["home"], () => player.goTo(0)],
    [null, ["end"], () => player.goTo(player.lastStep)],
    ["previous-collision", ["p"], () => player.visitCollision(-1)],
    ["next-collision", ["n"], () => player.visitCollision(1)],
    ["proof", [], () => player.goTo(proofs.find((step) => step > player.step) ?? proofs[0])],
    ["zoom-in", ["+", "="], () => view.zoom(ZOOM_STEP)],
    ["zoom-out", ["-"], () => view.zoom(1 / ZOOM_STEP)],
    ["whole", ["0"], () => view.showWholeMap()],
    ["follow", ["f"], () => player.follow()],
    [null, ["escape"], () => first.isFleet && player.pick(first, null)],
    ...[...switches.keys()].map((name) =>
      [name, [name[0].toLowerCase()], () => switches.set(name, !switches.get(name))]),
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
    if (event.target === byId("agent")) {
      if (event.key === "0" || (!control && event.key !== "Enter")) return;  // typing a number
      event.target.blur();
    }
    if (control) perform(control[2])(event);
  });
  byId("scrubber").addEventListener("input", perform(({ target }) => player.goTo(+target.value)));
  byId("agent").addEventListener("input", perform(({ target }) => {
    if (target.value && target.validity.valid) player.follow(+target.value);
    else player.pick(first, null);
  }));
  for (const card of player.cards) {
    for (const pane of card.panes) connectPointer(player, card, pane);
  }
  new ResizeObserver(() => player.draw()).observe(byId("cards"));
}

/** The wheel or two fingers zoom, dragging pans, and a tap chooses an agent. */
function connectPointer(player, card, pane) {
  const { canvas } = pane, { view } = player, pressed = new Map();  // where each pointer is
  let gesture = "tap";  // or "drag" or "pinch", until the last finger lifts
  const placeOf = (event) => [event.offsetX, event.offsetY];
  const grip = () => {
    const [[x, y], [otherX, otherY] = [x, y]] = pressed.values();
    return { x: (x + otherX) / 2, y: (y + otherY) / 2, span: Math.hypot(x - otherX, y - otherY) };
  };
  const on = (name, listener) => canvas.addEventListener(name, listener, { passive: false });
  on("wheel", (event) => {
    event.preventDefault();
    view.zoom(Math.exp(-event.deltaY / WHEEL_PIXELS), card, pane.toCells(...placeOf(event)));
    player.draw();
  });
  on("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, placeOf(event));
    gesture = pressed.size > 1 ? "pinch" : "tap";
    card.pointAt({ pane, pixel: placeOf(event) });
  });
  on("pointermove", (event) => {
    card.pointAt({ pane, pixel: placeOf(event) });
    if (!pressed.has(event.pointerId)) return;
    const before = grip(), moved = Math.hypot(event.offsetX - before.x, event.offsetY - before.y);
    if (gesture === "tap" && moved <= TAP_PIXELS) return;
    if (gesture === "tap") gesture = "drag";
    pressed.set(event.pointerId, placeOf(event));
    const { x, y, span } = grip(), keepsFollowing = gesture === "pinch" && view.following;
    const middle = keepsFollowing ? null : pane.toCells(before.x, before.y);
    if (span && before.span) view.zoom(span / before.span, card, middle);
    if (!keepsFollowing) view.pan(card, x - before.x, y - before.y);
    player.draw();
  });
  on("pointerup", (event) => {
    if (!pressed.delete(event.pointerId) || gesture !== "tap" || !card.isFleet) return;
    const reach = Math.max(FINGER_PIXELS / pane.camera.scale, 0.5);
    player.pick(card, card.run.agentNear(pane.toCells(...placeOf(event)), reach));
    player.draw();
  });
  on("pointercancel", (event) => pressed.delete(event.pointerId));
  on("pointerleave", (event) => {
    if (event.pointerType !== "touch") card.pointAt(null);  // a finger leaves as it lifts
  });
}

const { style, runs } = await unpack();
const player = new Player(runs, style);
buildPage(player, style);
connectControls(player);
player.draw();
