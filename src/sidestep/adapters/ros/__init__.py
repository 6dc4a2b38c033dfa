"""A ROS 2 node that drives a `Robot`."""
