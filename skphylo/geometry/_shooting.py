"""Geodesics of landmarks under a Gaussian kernel, by Hamiltonian shooting.

A state is the positions q and momenta p of the landmarks, with H = ½ Σᵢⱼ Kᵢⱼ pᵢ·pⱼ and
Kᵢⱼ = exp(−‖qᵢ − qⱼ‖²/2) + nugget · δᵢⱼ. Lengths are in units of σ. Arrays are shapes × landmarks × dimensions.
"""

import numpy as np

from skphylo._compile import kernel, subroutine

_MISS = 1e-11  # how far from its target a geodesic may end


def cometric(shapes: np.ndarray, nugget: float) -> np.ndarray:
    """The matrix K of each shape, which turns momenta into velocities."""
    squares = np.square(shapes[..., :, None, :] - shapes[..., None, :, :]).sum(axis=-1)
    return np.exp(-squares / 2) + nugget * np.eye(shapes.shape[-2])


def shoot(starts: np.ndarray, velocities: np.ndarray, nugget: float, n_steps: int) -> np.ndarray:
    """Where the geodesics with these initial velocities are at time 1."""
    return _flow(starts, np.linalg.solve(cometric(starts, nugget), velocities), nugget, n_steps)


def aim(starts: np.ndarray, ends: np.ndarray, nugget: float, n_steps: int) -> np.ndarray:
    """The initial velocities of the geodesics from `starts` to `ends`, and NaN where none is found.

    A target that is too far to hit at once is moved there in stages, each of which starts from the last one's momenta.
    """
    momenta = np.zeros(starts.shape)
    for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
        done, stride = 0.0, 1.0
        while done < 1 and stride > 1e-3:
            share = min(1.0, done + stride)
            target, trial = start + share * (end - start), momenta[row].flatten()
            # K⁻¹ is the inverse Jacobian of a short geodesic.
            inverse = np.kron(np.linalg.inv(cometric((start + target) / 2, nugget)), np.eye(start.shape[1]))
            if _broyden(start[None], target.ravel(), trial, inverse, nugget, n_steps):
                momenta[row], done, stride = trial.reshape(start.shape), share, 1.5 * stride
            else:
                stride = 0.4 * (share - done)
        if done < 1:
            momenta[row] = np.nan
    # Steps that are too coarse can jump where no geodesic goes, as one landmark through another.
    drift = np.abs(_flow(starts, momenta, nugget, 2 * n_steps) - ends).max(axis=(1, 2))
    momenta[~(drift < 0.01)] = np.nan
    return cometric(starts, nugget) @ momenta


@kernel
def _broyden(
    start: np.ndarray, target: np.ndarray, momenta: np.ndarray, inverse: np.ndarray, nugget: float, n_steps: int
) -> bool:
    """Change `momenta` until they hit the target, by Broyden's method, and say whether they do.

    The inverse Jacobian learns from each shot, so a step costs one geodesic and not one for each coordinate. A step
    may miss by more than the last did: to insist on progress stalls the learning.
    """
    size = len(target)
    trial, residual, change, dual = momenta.copy(), np.zeros(size), np.empty(size), np.empty(size)
    best, damping = np.inf, 0.5
    for shot in range(100):
        end = _flow(start, trial.reshape(start.shape), nugget, n_steps).reshape(size)
        miss = 0.0
        for i in range(size):
            change[i] = end[i] - target[i] - residual[i]
            miss += (end[i] - target[i]) ** 2
        if miss < 30 * best:
            if shot > 0:
                _learn(inverse, trial, momenta, change, dual)
            best, damping = min(best, miss), min(1.0, 2 * damping)
            for i in range(size):
                momenta[i], residual[i] = trial[i], end[i] - target[i]
        else:
            damping /= 2
        if best < _MISS**2 or damping < 1e-3:
            break
        for i in range(size):
            move = 0.0
            for j in range(size):
                move -= inverse[i, j] * residual[j]
            trial[i] = momenta[i] + damping * move
    return best < _MISS**2


@subroutine
def _learn(inverse: np.ndarray, new: np.ndarray, old: np.ndarray, change: np.ndarray, dual: np.ndarray) -> None:
    """B += (s − By) sᵀB / sᵀBy, for the step s = new − old that changed the residual by y."""
    size, norm = len(new), 0.0
    for j in range(size):
        dual[j] = 0.0
        for i in range(size):
            dual[j] += (new[i] - old[i]) * inverse[i, j]
        norm += dual[j] * change[j]
    for i in range(size):
        error = new[i] - old[i]
        for j in range(size):
            error -= inverse[i, j] * change[j]
        for j in range(size):
            inverse[i, j] += error / norm * dual[j]


@kernel
def _flow(starts: np.ndarray, momenta: np.ndarray, nugget: float, n_steps: int) -> np.ndarray:
    """The positions at time 1, by the classic Runge-Kutta method."""
    n_shapes, n_landmarks, dim = starts.shape
    ends = np.empty(starts.shape)
    work = np.zeros((4, n_landmarks * 6))  # each landmark has q and p in 3-D; a plane is z = 0
    state, probe, slope, following = work[0], work[1], work[2], work[3]
    for shape in range(n_shapes):
        work[:] = 0.0
        for i in range(n_landmarks):
            for axis in range(dim):
                following[6 * i + axis] = starts[shape, i, axis]
                following[6 * i + 3 + axis] = momenta[shape, i, axis]
        for _ in range(n_steps):
            for i in range(len(state)):
                state[i] = following[i]
            for ahead, weight in ((0.0, 1 / 6), (0.5, 1 / 3), (0.5, 1 / 3), (1.0, 1 / 6)):
                for i in range(len(state)):
                    probe[i] = state[i] + ahead / n_steps * slope[i]
                _hamilton(probe, nugget, slope)
                for i in range(len(state)):
                    following[i] += weight / n_steps * slope[i]
        for i in range(n_landmarks):
            for axis in range(dim):
                ends[shape, i, axis] = following[6 * i + axis]
    return ends


@subroutine
def _hamilton(state: np.ndarray, nugget: float, slope: np.ndarray) -> None:
    """dqᵢ/dt = Σⱼ Kᵢⱼ pⱼ and dpᵢ/dt = Σⱼ Kᵢⱼ (pᵢ·pⱼ) (qᵢ − qⱼ)."""
    for i in range(0, len(state), 6):
        for axis in range(3):
            slope[i + axis], slope[i + 3 + axis] = (1 + nugget) * state[i + 3 + axis], 0.0
        for j in range(0, i, 6):
            square, dot = 0.0, 0.0
            for axis in range(3):
                square += (state[i + axis] - state[j + axis]) ** 2
                dot += state[i + 3 + axis] * state[j + 3 + axis]
            coupling = np.exp(-square / 2)
            for axis in range(3):
                force = coupling * dot * (state[i + axis] - state[j + axis])
                slope[i + axis] += coupling * state[j + 3 + axis]
                slope[j + axis] += coupling * state[i + 3 + axis]
                slope[i + 3 + axis] += force
                slope[j + 3 + axis] -= force
