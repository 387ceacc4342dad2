"""Generalised Procrustes analysis, on arrays of specimens × landmarks × dimensions."""

import numpy as np


def centroid_size(shapes: np.ndarray) -> np.ndarray:
    """The root of the summed squared distances from each shape's landmarks to their centroid.

    Examples
    --------
    >>> centroid_size(np.array([[[0, 0], [0, 2], [2, 0], [2, 2]]])) ** 2
    array([8.])
    """
    return np.linalg.norm(shapes - shapes.mean(axis=-2, keepdims=True), axis=(-2, -1))


def align_shapes(shapes: np.ndarray, target: np.ndarray, *, scale: bool = True, reflect: bool = False) -> np.ndarray:
    """Centre the shapes, bring them to centroid size 1 if `scale`, and turn each as near to `target` as it goes.

    Examples
    --------
    >>> align_shapes(np.array([[[5.0, 1], [5, 3]]]), np.array([[-1, 0], [1, 0]]), scale=False).round(9) + 0
    array([[[-1.,  0.],
            [ 1.,  0.]]])
    """
    return _turn(_standardize(shapes, scale), target, reflect)


def consensus_shape(shapes: np.ndarray, *, scale: bool = True, reflect: bool = False) -> np.ndarray:
    """The shape that is the mean of the shapes once they are aligned to it. It lies as the specimens do on average.

    Examples
    --------
    >>> consensus_shape(np.array([[[0.0, 0], [2, 0]], [[1, 1], [5, 1]]]), scale=False).round(9) + 0
    array([[-1.5,  0. ],
           [ 1.5,  0. ]])
    """
    shapes = _standardize(shapes, scale)
    consensus = shapes[0]
    for _ in range(1000):
        previous, consensus = consensus, _turn(shapes, consensus, reflect).mean(axis=0)
        if np.linalg.norm(consensus - previous) <= 1e-13 * np.linalg.norm(consensus):
            break
    return _turn(consensus, shapes.mean(axis=0), reflect)


def _standardize(shapes: np.ndarray, scale: bool) -> np.ndarray:
    centred = shapes - shapes.mean(axis=1, keepdims=True)
    return centred / centroid_size(shapes)[:, None, None] if scale else centred


def _turn(shapes: np.ndarray, target: np.ndarray, reflect: bool) -> np.ndarray:
    left, _, right = np.linalg.svd(shapes.mT @ target)
    if not reflect:
        left[..., -1] *= np.sign(np.linalg.det(left @ right))[..., None]
    return shapes @ (left @ right)
