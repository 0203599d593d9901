"""Between the Paths message and Routes."""

import numpy as np
from ragu import msg

from ragu_core.retrieval.routes import Routes
from ragu_nodes.messages import doubles, shaped


def from_routes(episode: int, routes: Routes) -> msg.Paths:
    return msg.Paths(
        episode=episode,
        shape=list(routes.paths.shape[:3]),
        xyz=doubles(routes.paths),
        grasp_heading_rad=[] if routes.grasp_heading_rad is None else [routes.grasp_heading_rad],
        sigmas_m=routes.sigmas_m,
        reference=[] if routes.reference is None else [routes.reference],
        searching=routes.searching,
        category=routes.category,
        arm=routes.arm,
        faults_m=[] if routes.faults_m is None else doubles(routes.faults_m),
    )


def to_routes(message: msg.Paths) -> Routes:
    return Routes(
        shaped(message.xyz, (*message.shape.tolist(), 3), "a set of paths"),
        next(iter(message.grasp_heading_rad), None),
        tuple(message.sigmas_m.tolist()),
        next(iter(message.reference), None),
        message.searching,
        message.category or Routes.category,
        message.arm,
        np.array(message.faults_m) if message.faults_m else None,
    )
