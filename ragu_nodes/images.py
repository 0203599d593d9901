"""Between image messages, in the encodings that real cameras use, and arrays."""

import array

import cv2
import numpy as np
from ragu import msg
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from ragu_core.arrays import Floats, Pixels
from ragu_core.errors import InputError, unknown
from ragu_core.perception.camera import Calibration, Detection, RgbdFrame
from ragu_core.perception.mount import Mount
from ragu_core.perception.rig import CameraEntry, names_rectified, undistorted
from ragu_nodes.messages import header, shaped

# Each encoding's channels, and its conversion to RGB. OpenCV names Bayer patterns differently.
_COLOURS = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2RGB),
}
# Each encoding's type, and its unit in metres.
_DEPTHS = {"32FC1": ("f4", 1.0), "16UC1": ("u2", 0.001), "mono16": ("u2", 0.001)}
_COMPRESSED_DEPTH_HEADER = 12


def kind_on(topic: str) -> type:
    """The type of a camera's image topic, by image_transport's naming."""
    return CompressedImage if topic.endswith(("/compressed", "/compressedDepth")) else Image


def from_image(stamp_ns: int, pixels: Pixels | Floats) -> Image:
    return Image(
        header=header(stamp_ns),
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding="rgb8" if pixels.ndim == 3 else "32FC1",
        step=pixels[0].nbytes,
        data=array.array("B", pixels.tobytes()),
    )


def to_rgb(message: Image | CompressedImage) -> Pixels:
    """(H, W, 3). A grey image is refused, since policies and detectors were trained on colour."""
    if hasattr(message, "format"):
        pixels, encoding = _decoded(message.data, cv2.IMREAD_ANYCOLOR), "bgr8"
        if pixels.ndim == 2:
            encoding = message.format.partition(";")[0].strip()
            if not (encoding.startswith("bayer") and encoding in _COLOURS):
                raise InputError(
                    f"a compressed image ({message.format[:60]!r}) is grey; use the camera's raw "
                    "topic, or have it publish rgb8"
                )
    elif (encoding := message.encoding) in _COLOURS:
        pixels = _pixels(message, "u1", _COLOURS[encoding][0])
    elif encoding.startswith("mono"):
        raise InputError(f"an image is grey ({encoding[:20]}); use the camera's colour topic")
    else:
        raise unknown("colour encoding", encoding, _COLOURS)
    if (conversion := _COLOURS[encoding][1]) is None:
        return pixels.copy()
    try:
        return np.asarray(cv2.cvtColor(pixels, conversion), np.uint8)
    except cv2.error as error:
        raise InputError(f"an image's size does not suit its encoding, {encoding}") from error


def to_depth(message: Image | CompressedImage) -> Floats:
    """(H, W) in metres, with zero for every kind of hole."""
    if hasattr(message, "format"):
        if not message.format.startswith("16UC1; compressedDepth") or "rvl" in message.format:
            raise InputError(
                f"compressed depth must be 16UC1 as PNG; it is {message.format[:60]!r}"
            )
        depth_m = 0.001 * _decoded(message.data[_COMPRESSED_DEPTH_HEADER:], cv2.IMREAD_ANYDEPTH)
    elif message.encoding in _DEPTHS:
        kind, unit_m = _DEPTHS[message.encoding]
        depth_m = unit_m * _pixels(message, kind, 1)[..., 0]
    else:
        raise unknown("depth encoding", message.encoding, _DEPTHS)
    return np.nan_to_num(depth_m.astype(np.float32), nan=0, posinf=0, neginf=0)


def from_rgbd(stamp_ns: int, frame: RgbdFrame) -> msg.RgbdFrame:
    return msg.RgbdFrame(
        header=header(stamp_ns),
        color=from_image(stamp_ns, frame.rgb),
        depth=Image() if frame.depth_m is None else from_image(stamp_ns, frame.depth_m),
        intrinsics=frame.calibration.intrinsics.ravel(),
        base_from_camera=frame.calibration.base_from_camera.ravel(),
        labels=list(frame.detections),
        detections=[float(v) for d in frame.detections.values() for v in (*d.box, d.score)],
    )


def to_rgbd(message: msg.RgbdFrame) -> RgbdFrame:
    intrinsics = shaped(message.intrinsics, (3, 3), "a camera's intrinsics")
    pose = shaped(message.base_from_camera, (4, 4), "a camera's pose")
    depth_m = to_depth(message.depth) if len(message.depth.data) else None
    rows = shaped(message.detections, (len(message.labels), 5), "a camera's detections")
    found = {n: Detection(r[:4], float(r[4])) for n, r in zip(message.labels, rows, strict=True)}
    return RgbdFrame(to_rgb(message.color), depth_m, Calibration(intrinsics, pose), found)


def calibrated(
    entry: CameraEntry,
    mount: Mount,
    joints: Floats,
    colour: Image,
    info: CameraInfo,
    depth: Image | None = None,
) -> RgbdFrame:
    """One camera's matched messages, as a pinhole camera at a known pose would have sent them."""
    rgb, depth_m = to_rgb(colour), to_depth(depth) if depth else None
    frame = colour.header.frame_id.lstrip("/")
    if rgb.shape[:2] != (info.height, info.width):
        raise InputError(f"{entry.info} is for another image size than {entry.color}")
    if "depth" in info.header.frame_id and info.header.frame_id.lstrip("/") != frame:
        raise InputError(f"{entry.info} describes the depth sensor; name the colour's camera info")
    if depth is not None and depth_m is not None:
        _check_aligned(entry, frame, depth.header.frame_id.lstrip("/"), any(info.d))
        if depth_m.shape != rgb.shape[:2]:
            raise InputError(f"{entry.depth} is not aligned to the colour: their sizes differ")
    pose = mount.base_from_camera(frame, joints)
    # P describes the rectified image, and K and D the raw one. Some drivers leave P unset.
    if entry.is_rectified and (any(info.p) or any(info.d)):
        projection = shaped(info.p, (3, 4), "a camera's projection")
        return RgbdFrame(rgb, depth_m, Calibration(projection[:, :3], pose))
    calibration = Calibration(shaped(info.k, (3, 3), "a camera's intrinsics"), pose)
    return undistorted(rgb, depth_m, calibration, info.distortion_model, tuple(info.d))


def _check_aligned(entry: CameraEntry, frame: str, depth_frame: str, distorts: bool) -> None:
    if depth_frame and depth_frame != frame:
        raise InputError(
            f"{entry.depth} is not aligned to the colour: it is in the frame {depth_frame}, and "
            f"the colour in {frame}; use the camera's aligned or registered depth"
        )
    is_mixed = names_rectified(entry.depth or "") and not entry.is_rectified
    if distorts and is_mixed and entry.rectified is None:
        raise InputError(
            f"{entry.depth} is rectified and {entry.color} is not, so they are not aligned; name "
            "the rectified colour topic, or set `rectified` for this camera"
        )


def _decoded(data: "array.array[int]", flags: int) -> np.ndarray:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), flags) if len(data) else None
    if image is None:
        raise InputError("a compressed image cannot be decoded")
    return image


def _pixels(message: Image, kind: str, channels: int) -> np.ndarray:
    dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
    row_bytes = message.width * channels * dtype.itemsize
    if not (
        0 < row_bytes <= message.step and 0 < len(message.data) == message.height * message.step
    ):
        raise InputError("an image's data does not match its size")
    rows = np.frombuffer(message.data, np.uint8).reshape(message.height, message.step)
    return rows[:, :row_bytes].view(dtype).reshape(message.height, message.width, channels)
