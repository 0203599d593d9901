<?xml version="1.0"?>
<!-- A gripper on three slides and three pivots. With every joint at zero it points down. -->
<robot name="tool">
  <link name="base"/>
  <link name="tool_x_link"/>
  <joint name="tool_x" type="prismatic">
    <parent link="base"/>
    <child link="tool_x_link"/>
    <axis xyz="1 0 0"/>
    <limit lower="-20" upper="20" velocity="50" effort="100"/>
  </joint>
  <link name="tool_y_link"/>
  <joint name="tool_y" type="prismatic">
    <parent link="tool_x_link"/>
    <child link="tool_y_link"/>
    <axis xyz="0 1 0"/>
    <limit lower="-20" upper="20" velocity="50" effort="100"/>
  </joint>
  <link name="tool_z_link"/>
  <joint name="tool_z" type="prismatic">
    <parent link="tool_y_link"/>
    <child link="tool_z_link"/>
    <axis xyz="0 0 1"/>
    <limit lower="-20" upper="20" velocity="50" effort="100"/>
  </joint>
  <link name="tool_pitch_link"/>
  <joint name="tool_pitch" type="revolute">
    <parent link="tool_z_link"/>
    <child link="tool_pitch_link"/>
    <axis xyz="0 1 0"/>
    <limit lower="-100" upper="100" velocity="500" effort="100"/>
  </joint>
  <link name="tool_roll_link"/>
  <joint name="tool_roll" type="revolute">
    <parent link="tool_pitch_link"/>
    <child link="tool_roll_link"/>
    <axis xyz="1 0 0"/>
    <limit lower="-100" upper="100" velocity="500" effort="100"/>
  </joint>
  <link name="tool_spin_link"/>
  <joint name="tool_spin" type="revolute">
    <parent link="tool_roll_link"/>
    <child link="tool_spin_link"/>
    <axis xyz="0 0 1"/>
    <limit lower="-100" upper="100" velocity="500" effort="100"/>
  </joint>
  <link name="fingertips"/>
  <joint name="fingertips_joint" type="fixed">
    <parent link="tool_spin_link"/>
    <child link="fingertips"/>
    <origin rpy="3.141592653589793 0 0"/>
  </joint>
  <link name="finger"/>
  <joint name="gripper" type="prismatic">
    <parent link="fingertips"/>
    <child link="finger"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" velocity="1" effort="100"/>
  </joint>
</robot>
