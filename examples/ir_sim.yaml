# A world for ir_sim_robot.py: walls to find a way round, and walkers who make way for nobody.
world: {width: 14, height: 9, step_time: 0.1, collision_mode: unobstructed}

robot:
  kinematics: {name: diff}
  shape: {name: circle, radius: 0.25}
  state: [1, 4.5, 0]
  goal: [13, 4.5, 0]
  goal_threshold: 0.3
  vel_min: [-1, -2]
  vel_max: [1, 2]
  plot: {show_trajectory: true, show_goal: true}
  sensors:
    - {name: lidar2d, range_max: 8, angle_range: 4.71, number: 360, noise: true, std: 0.01}

obstacle:
  - shape: {name: linestring, vertices: [[0, 0], [14, 0], [14, 9], [0, 9], [0, 0]]}
    state: [0, 0, 0]
  - shape: {name: linestring, vertices: [[3, 6], [4.5, 6], [4.5, 2.5], [3, 2.5]]}
    state: [0, 0, 0]
  - shape: {name: rectangle, length: 1, width: 3}
    state: [11, 5, 0]
  - number: 3
    distribution: {name: manual}
    kinematics: {name: omni}
    shape: {name: circle, radius: 0.25}
    state: [[6.5, 1, 0], [8, 8, 0], [9.3, 2, 0]]
    goal: [[6.5, 8, 0], [8, 1, 0], [9.3, 8, 0]]
    vel_min: [-0.7, -0.7]
    vel_max: [0.7, 0.7]
    behavior: {name: dash, loop: true}
