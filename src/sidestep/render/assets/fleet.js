// The controls of a fleet's replay.

const STEPS_A_SECOND = 10;
const CLOSE_SCALE = 18; // pixels for each cell, on following an agent
const DRAG = 4; // pixels that a pointer may move in a click

const find = (selector) => document.querySelector(selector);
const run = new FleetRun((await readLines()).map((line) => JSON.parse(line)));
const canvas = find("canvas");
const lastStep = run.frames.length - 1;
const camera = { x: 0, y: 0, scale: 1, isWhole: true };
let [step, followed, timer, known] = [0, null, null, 0];

const isOn = (id) => find(id).getAttribute("aria-pressed") === "true";
const wholeScale = () => Math.min(canvas.clientWidth / run.width, canvas.clientHeight / run.height);

function draw() {
  const { clientWidth: width, clientHeight: height } = canvas;
  if (camera.isWhole) {
    Object.assign(camera, { x: (run.width - 1) / 2, y: (run.height - 1) / 2, scale: wholeScale() });
  } else if (followed !== null) {
    [camera.x, camera.y] = run.place(step, followed);
  }
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.translate(width / 2, height / 2);
  pen.scale(camera.scale, camera.scale);
  pen.translate(-camera.x, -camera.y);
  run.draw(pen, 1 / camera.scale, step, followed, isOn("#goals"));
  const arrivals = run.frames[step].errands.toLocaleString("en");
  find(".status").textContent = `${Math.floor(100 * known)}% of the map known; arrivals: ${arrivals}`;
  find(".note").textContent = followed === null ? "Click an agent to follow it." : describe(followed);
}

function describe(agent) {
  const [here, goal] = [agent, run.agents + agent].map((index) => run.place(step, index).join(", "));
  return `Agent ${agent} is at (${here}), ${here === goal ? "on its goal" : `bound for (${goal})`}.`;
}

function go(to) {
  step = Math.min(Math.max(to, 0), lastStep);
  known = run.paintGround(step, isOn("#traffic"));
  find("#scrubber").value = step;
  find("#counter").textContent = `${step} / ${lastStep}`;
  if (step === lastStep) play(false);
  draw();
}

function play(isPlaying) {
  clearInterval(timer);
  const speed = Number(find("#speed").value);
  const stride = Math.ceil(speed / 4);
  timer = isPlaying ? setInterval(() => go(step + stride), (1000 * stride) / speed / STEPS_A_SECOND) : null;
  find("#play").textContent = isPlaying ? "Pause" : "Play";
  if (isPlaying && step === lastStep) go(0);
}

function follow(agent) {
  followed = Number.isInteger(agent) && agent >= 0 && agent < run.agents ? agent : null;
  find("#followed").value = followed ?? "";
  if (followed !== null) Object.assign(camera, { isWhole: false, scale: Math.max(camera.scale, CLOSE_SCALE) });
  draw();
}

function zoom(factor) {
  camera.scale = Math.min(camera.scale * factor, Math.max(8 * CLOSE_SCALE, wholeScale()));
  camera.isWhole = camera.scale <= wholeScale();
  draw();
}

function agentNear({ offsetX, offsetY }) {
  const x = camera.x + (offsetX - canvas.clientWidth / 2) / camera.scale;
  const y = camera.y + (offsetY - canvas.clientHeight / 2) / camera.scale;
  let [nearest, least] = [null, Math.max(0.7, 10 / camera.scale)];
  for (let agent = 0; agent < run.agents; agent++) {
    const [column, row] = run.place(step, agent);
    const distance = Math.hypot(column - x, row - y);
    if (distance < least) [nearest, least] = [agent, distance];
  }
  return nearest;
}

function toggle(id) {
  find(id).setAttribute("aria-pressed", !isOn(id));
  go(step);
}

const collisions = run.frames.flatMap(({ hit }, at) => (hit.length ? [at] : []));
const actions = {
  "#play": [" ", () => play(timer === null)],
  "#back": ["ArrowLeft", () => go(step - 1)],
  "#forward": ["ArrowRight", () => go(step + 1)],
  "#zoom-in": ["+", () => zoom(1.5)],
  "#zoom-out": ["-", () => zoom(1 / 1.5)],
  "#whole": ["0", () => zoom(0)],
  "#traffic": ["t", () => toggle("#traffic")],
  "#goals": ["g", () => toggle("#goals")],
  "#next-collision": ["n", () => {
    if (!collisions.length) return;
    go(collisions.find((at) => at > step) ?? collisions[0]);
    follow(run.frames[step].hit[0]);
  }],
};
for (const [id, [, action]] of Object.entries(actions)) find(id).onclick = action;
addEventListener("keydown", (event) => {
  const [, action] = Object.values(actions).find(([key]) => key === event.key) ?? [];
  if (action && !event.ctrlKey && !event.metaKey && event.target !== find("#followed")) {
    event.preventDefault();
    action();
  }
});

let dragged = 0;
canvas.onpointerdown = () => (dragged = 0);
canvas.onpointerup = (event) => dragged < DRAG && follow(agentNear(event));
canvas.onpointermove = ({ buttons, movementX, movementY }) => {
  if (buttons && (dragged += Math.hypot(movementX, movementY)) >= DRAG) {
    camera.x -= movementX / camera.scale;
    camera.y -= movementY / camera.scale;
    camera.isWhole = false;
    follow(null);
  }
};
canvas.onwheel = (event) => {
  event.preventDefault();
  zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2);
};
find("#scrubber").oninput = ({ target }) => go(Number(target.value));
find("#followed").oninput = ({ target }) => follow(target.valueAsNumber);
find("#speed").onchange = () => play(timer !== null);

for (const [ink, colour] of Object.entries(run.inks)) document.body.style.setProperty(`--${ink}`, colour);
for (const [shape, ink, label] of run.legend) {
  const key = Object.assign(document.createElement("canvas"), { width: 40, height: 40 });
  drawMarks(key.getContext("2d"), shape, run.inks[ink], 13, [[20, 20]]);
  find("#legend").appendChild(document.createElement("li")).append(key, label);
}
find("h1").textContent = run.title;
find(".subtitle").textContent = run.subtitle;
find("#scrubber").max = lastStep;
find("#followed").max = run.agents - 1;
find("#next-collision").hidden = !collisions.length;
go(0);
follow(run.followed);
new ResizeObserver(draw).observe(canvas);
