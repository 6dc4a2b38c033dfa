"""Drive a robot with a laser in ir-sim: `pip install ir-sim; python examples/ir_sim_robot.py`."""

import argparse
from pathlib import Path

import irsim

import sidestep

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--headless", action="store_true", help="open no window")
parser.add_argument("--save-map", metavar="FILE.yaml")
options = parser.parse_args()

env = irsim.make(str(Path(__file__).with_name("ir_sim.yaml")), headless=options.headless, seed=0)
robot = sidestep.Robot(
    env.robot.goal[:2, 0],
    radius=0.3,
    max_speed=1.0,
    max_accel=1.5,
    dt=env.step_time,
    drive="differential",
    max_turn_rate=2.0,
    max_turn_accel=5.0,
)

touched = False
while not robot.arrived and env.time < 60:
    laser = env.get_lidar_scan()
    scan = sidestep.Scan(
        laser["ranges"], laser["angle_min"], laser["angle_increment"], laser["range_max"]
    )
    command = robot.act(env.robot.state[:3, 0], scan=scan, velocity=env.robot.velocity[:, 0])
    env.step(list(command))
    env.render()
    touched = touched or any(env.robot.check_collision(other) for other in env.obstacle_list)

print(f"arrived: {robot.arrived}, touched: {touched}, seconds: {env.time:.1f}")
if options.save_map:
    robot.map.save(options.save_map)
env.end()
