<?xml version="1.0"?>
<!-- ALOHA's two ViperX 300 followers, written from the published dimensions and limits.
     They face each other as in gym-aloha, whose world frame is the base frame here.
     Each collision cylinder is read as a capsule. -->
<robot name="aloha">
  <link name="world"/>
  <joint name="vx300s_left/mount" type="fixed">
    <parent link="world"/>
    <child link="vx300s_left/base_link"/>
    <origin xyz="-0.469 0.5 0" rpy="0 0 0"/>
  </joint>
  <link name="vx300s_left/base_link">
    <collision>
      <origin xyz="-0.04 0 0.03" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.1" length="0.1"/></geometry>
    </collision>
  </link>
  <joint name="vx300s_left/waist" type="revolute">
    <parent link="vx300s_left/base_link"/>
    <child link="vx300s_left/shoulder_link"/>
    <origin xyz="0 0 0.079" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.14158" upper="3.14158" velocity="3.14159" effort="10"/>
  </joint>
  <link name="vx300s_left/shoulder_link">
    <collision>
      <origin xyz="0 0 0.03" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.04"/></geometry>
    </collision>
  </link>
  <joint name="vx300s_left/shoulder" type="revolute">
    <parent link="vx300s_left/shoulder_link"/>
    <child link="vx300s_left/upper_arm_link"/>
    <origin xyz="0 0 0.04805" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.85" upper="1.2566" velocity="3.14159" effort="10"/>
  </joint>
  <link name="vx300s_left/upper_arm_link">
    <collision>
      <origin xyz="0 0 0.15" rpy="0 0 0"/>
      <geometry><cylinder radius="0.045" length="0.3"/></geometry>
    </collision>
  </link>
  <joint name="vx300s_left/elbow" type="revolute">
    <parent link="vx300s_left/upper_arm_link"/>
    <child link="vx300s_left/upper_forearm_link"/>
    <origin xyz="0.05955 0 0.3" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.7628" upper="1.6057" velocity="3.14159" effort="10"/>
  </joint>
  <link name="vx300s_left/upper_forearm_link">
    <collision>
      <origin xyz="0.1 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.045" length="0.2"/></geometry>
    </collision>
  </link>
  <joint name="vx300s_left/forearm_roll" type="revolute">
    <parent link="vx300s_left/upper_forearm_link"/>
    <child link="vx300s_left/lower_forearm_link"/>
    <origin xyz="0.2 0 0" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-3.14158" upper="3.14158" velocity="3.14159" effort="10"/>
  </joint>
  <link name="vx300s_left/lower_forearm_link">
    <collision>
      <origin xyz="0.05 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.04" length="0.1"/></geometry>
    </collision>
  </link>
  <joint name="vx300s_left/wrist_angle" type="revolute">
    <parent link="vx300s_left/lower_forearm_link"/>
    <child link="vx300s_left/wrist_link"/>
    <origin xyz="0.1 0 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.8675" upper="2.234" velocity="3.14159" effort="10"/>
  </joint>
  <link name="vx300s_left/wrist_link">
    <collision>
      <origin xyz="0.035 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.04" length="0.07"/></geometry>
    </collision>
  </link>
  <joint name="vx300s_left/wrist_rotate" type="revolute">
    <parent link="vx300s_left/wrist_link"/>
    <child link="vx300s_left/gripper_link"/>
    <origin xyz="0.069744 0 0" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-3.14158" upper="3.14158" velocity="3.14159" effort="10"/>
  </joint>
  <link name="vx300s_left/gripper_link">
    <collision>
      <origin xyz="0.04 0 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.035" length="0.1"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.11 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.012" length="0.06"/></geometry>
    </collision>
  </link>
  <joint name="vx300s_left/left_finger" type="prismatic">
    <parent link="vx300s_left/gripper_link"/>
    <child link="vx300s_left/left_finger_link"/>
    <origin xyz="0.0687 0 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0.021" upper="0.057" velocity="1" effort="5"/>
  </joint>
  <link name="vx300s_left/left_finger_link"/>
  <joint name="vx300s_left/fingertips_joint" type="fixed">
    <parent link="vx300s_left/gripper_link"/>
    <child link="vx300s_left/fingertips"/>
    <origin xyz="0.145 0 0" rpy="0 0 0"/>
  </joint>
  <link name="vx300s_left/fingertips"/>
  <joint name="vx300s_right/mount" type="fixed">
    <parent link="world"/>
    <child link="vx300s_right/base_link"/>
    <origin xyz="0.469 0.5 0" rpy="0 0 3.141592654"/>
  </joint>
  <link name="vx300s_right/base_link">
    <collision>
      <origin xyz="-0.04 0 0.03" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.1" length="0.1"/></geometry>
    </collision>
  </link>
  <joint name="vx300s_right/waist" type="revolute">
    <parent link="vx300s_right/base_link"/>
    <child link="vx300s_right/shoulder_link"/>
    <origin xyz="0 0 0.079" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.14158" upper="3.14158" velocity="3.14159" effort="10"/>
  </joint>
  <link name="vx300s_right/shoulder_link">
    <collision>
      <origin xyz="0 0 0.03" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.04"/></geometry>
    </collision>
  </link>
  <joint name="vx300s_right/shoulder" type="revolute">
    <parent link="vx300s_right/shoulder_link"/>
    <child link="vx300s_right/upper_arm_link"/>
    <origin xyz="0 0 0.04805" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.85" upper="1.2566" velocity="3.14159" effort="10"/>
  </joint>
  <link name="vx300s_right/upper_arm_link">
    <collision>
      <origin xyz="0 0 0.15" rpy="0 0 0"/>
      <geometry><cylinder radius="0.045" length="0.3"/></geometry>
    </collision>
  </link>
  <joint name="vx300s_right/elbow" type="revolute">
    <parent link="vx300s_right/upper_arm_link"/>
    <child link="vx300s_right/upper_forearm_link"/>
    <origin xyz="0.05955 0 0.3" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.7628" upper="1.6057" velocity="3.14159" effort="10"/>
  </joint>
  <link name="vx300s_right/upper_forearm_link">
    <collision>
      <origin xyz="0.1 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.045" length="0.2"/></geometry>
    </collision>
  </link>
  <joint name="vx300s_right/forearm_roll" type="revolute">
    <parent link="vx300s_right/upper_forearm_link"/>
    <child link="vx300s_right/lower_forearm_link"/>
    <origin xyz="0.2 0 0" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-3.14158" upper="3.14158" velocity="3.14159" effort="10"/>
  </joint>
  <link name="vx300s_right/lower_forearm_link">
    <collision>
      <origin xyz="0.05 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.04" length="0.1"/></geometry>
    </collision>
  </link>
  <joint name="vx300s_right/wrist_angle" type="revolute">
    <parent link="vx300s_right/lower_forearm_link"/>
    <child link="vx300s_right/wrist_link"/>
    <origin xyz="0.1 0 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.8675" upper="2.234" velocity="3.14159" effort="10"/>
  </joint>
  <link name="vx300s_right/wrist_link">
    <collision>
      <origin xyz="0.035 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.04" length="0.07"/></geometry>
    </collision>
  </link>
  <joint name="vx300s_right/wrist_rotate" type="revolute">
    <parent link="vx300s_right/wrist_link"/>
    <child link="vx300s_right/gripper_link"/>
    <origin xyz="0.069744 0 0" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-3.14158" upper="3.14158" velocity="3.14159" effort="10"/>
  </joint>
  <link name="vx300s_right/gripper_link">
    <collision>
      <origin xyz="0.04 0 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.035" length="0.1"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.11 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.012" length="0.06"/></geometry>
    </collision>
  </link>
  <joint name="vx300s_right/left_finger" type="prismatic">
    <parent link="vx300s_right/gripper_link"/>
    <child link="vx300s_right/left_finger_link"/>
    <origin xyz="0.0687 0 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0.021" upper="0.057" velocity="1" effort="5"/>
  </joint>
  <link name="vx300s_right/left_finger_link"/>
  <joint name="vx300s_right/fingertips_joint" type="fixed">
    <parent link="vx300s_right/gripper_link"/>
    <child link="vx300s_right/fingertips"/>
    <origin xyz="0.145 0 0" rpy="0 0 0"/>
  </joint>
  <link name="vx300s_right/fingertips"/>
</robot>
