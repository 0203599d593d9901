# A stationary ALOHA's four D405s, as aloha_bringup's main branch names them. Leave out any that
# the policy does not use. Newer RealSense drivers end these topics in color/image_raw.
cameras:
  cam_high:
    color: /cam_high/camera/color/image_rect_raw
    # For guidance, turn its depth on as docs/hardware.md says, and add:
    # info: /cam_high/camera/color/camera_info
    # depth: /cam_high/camera/aligned_depth_to_color/image_raw
    # calibration: ~/.ros2/easy_handeye2/calibrations/cam_high.calib
  cam_low:
    color: /cam_low/camera/color/image_rect_raw
  cam_left_wrist:
    color: /cam_left_wrist/camera/color/image_rect_raw
  cam_right_wrist:
    color: /cam_right_wrist/camera/color/image_rect_raw
