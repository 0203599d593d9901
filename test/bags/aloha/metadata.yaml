rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  duration:
    nanoseconds: 22063199434
  files:
  - duration:
      nanoseconds: 22063199434
    message_count: 731
    path: part_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1798896208748395207
  message_count: 731
  relative_file_paths:
  - part_0.mcap
  starting_time:
    nanoseconds_since_epoch: 1798896208748395207
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /ragu/run
      offered_qos_profiles: ''
      serialization_format: cdr
      type: ragu/msg/Run
  - message_count: 192
    topic_metadata:
      name: /ragu/steps
      offered_qos_profiles: ''
      serialization_format: cdr
      type: ragu/msg/Step
  - message_count: 337
    topic_metadata:
      name: /joint_states
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
  - message_count: 32
    topic_metadata:
      name: /ragu/objects
      offered_qos_profiles: ''
      serialization_format: cdr
      type: geometry_msgs/msg/PoseArray
  - message_count: 2
    topic_metadata:
      name: /ragu/episode
      offered_qos_profiles: ''
      serialization_format: cdr
      type: ragu/msg/Episode
  - message_count: 3
    topic_metadata:
      name: /ragu/chunk
      offered_qos_profiles: ''
      serialization_format: cdr
      type: ragu/msg/ActionChunk
  - message_count: 11
    topic_metadata:
      name: /ragu/corrected_chunk
      offered_qos_profiles: ''
      serialization_format: cdr
      type: ragu/msg/ActionChunk
  - message_count: 134
    topic_metadata:
      name: /ragu/command
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
  - message_count: 8
    topic_metadata:
      name: /ragu/cameras/left_wrist/image
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/Image
  - message_count: 8
    topic_metadata:
      name: /ragu/cameras/right_wrist/image
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/Image
  - message_count: 1
    topic_metadata:
      name: /feedback
      offered_qos_profiles: ''
      serialization_format: cdr
      type: std_msgs/msg/String
  - message_count: 1
    topic_metadata:
      name: /ragu/feedback_reply
      offered_qos_profiles: ''
      serialization_format: cdr
      type: ragu/msg/FeedbackReply
  - message_count: 1
    topic_metadata:
      name: /ragu/sim/outcome
      offered_qos_profiles: ''
      serialization_format: cdr
      type: ragu/msg/SimOutcome
  version: 5
