<?xml version="1.0"?>
<!-- Franka Panda with the Franka Hand, written from the published dimensions and limits.
     Each collision cylinder is read as a capsule; together they cover the arm for masking. -->
<robot name="panda">
  <link name="panda_link0">
    <collision>
      <origin xyz="-0.04 0 0.05" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.1" length="0.06"/></geometry>
    </collision>
  </link>
  <joint name="panda_joint1" type="revolute">
    <parent link="panda_link0"/>
    <child link="panda_link1"/>
    <origin xyz="0 0 0.333" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.175" effort="87"/>
  </joint>
  <link name="panda_link1">
    <collision>
      <origin xyz="0 0 -0.11" rpy="0 0 0"/>
      <geometry><cylinder radius="0.075" length="0.22"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.07" length="0.14"/></geometry>
    </collision>
  </link>
  <joint name="panda_joint2" type="revolute">
    <parent link="panda_link1"/>
    <child link="panda_link2"/>
    <origin xyz="0 0 0" rpy="-1.5707963268 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.7628" upper="1.7628" velocity="2.175" effort="87"/>
  </joint>
  <link name="panda_link2">
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.07" length="0.14"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.1 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.075" length="0.2"/></geometry>
    </collision>
  </link>
  <joint name="panda_joint3" type="revolute">
    <parent link="panda_link2"/>
    <child link="panda_link3"/>
    <origin xyz="0 -0.316 0" rpy="1.5707963268 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.175" effort="87"/>
  </joint>
  <link name="panda_link3">
    <collision>
      <origin xyz="0 0 -0.06" rpy="0 0 0"/>
      <geometry><cylinder radius="0.07" length="0.12"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.0825 0.03 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.07" length="0.06"/></geometry>
    </collision>
  </link>
  <joint name="panda_joint4" type="revolute">
    <parent link="panda_link3"/>
    <child link="panda_link4"/>
    <origin xyz="0.0825 0 0" rpy="1.5707963268 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0718" upper="-0.0698" velocity="2.175" effort="87"/>
  </joint>
  <link name="panda_link4">
    <collision>
      <origin xyz="0 0 0.03" rpy="0 0 0"/>
      <geometry><cylinder radius="0.07" length="0.06"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.0825 0.07 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.07" length="0.1"/></geometry>
    </collision>
  </link>
  <joint name="panda_joint5" type="revolute">
    <parent link="panda_link4"/>
    <child link="panda_link5"/>
    <origin xyz="-0.0825 0.384 0" rpy="-1.5707963268 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.61" effort="12"/>
  </joint>
  <link name="panda_link5">
    <collision>
      <origin xyz="0 0 -0.22" rpy="0 0 0"/>
      <geometry><cylinder radius="0.065" length="0.1"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.07 -0.09" rpy="0 0 0"/>
      <geometry><cylinder radius="0.065" length="0.18"/></geometry>
    </collision>
  </link>
  <joint name="panda_joint6" type="revolute">
    <parent link="panda_link5"/>
    <child link="panda_link6"/>
    <origin xyz="0 0 0" rpy="1.5707963268 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.0175" upper="3.7525" velocity="2.61" effort="12"/>
  </joint>
  <link name="panda_link6">
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.04"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.088 0.01 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.06" length="0.08"/></geometry>
    </collision>
  </link>
  <joint name="panda_joint7" type="revolute">
    <parent link="panda_link6"/>
    <child link="panda_link7"/>
    <origin xyz="0.088 0 0" rpy="1.5707963268 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.61" effort="12"/>
  </joint>
  <link name="panda_link7">
    <collision>
      <origin xyz="0.015 0.015 0.08" rpy="0 0 0"/>
      <geometry><cylinder radius="0.065" length="0.02"/></geometry>
    </collision>
  </link>
  <joint name="panda_joint8" type="fixed">
    <parent link="panda_link7"/>
    <child link="panda_link8"/>
    <origin xyz="0 0 0.107" rpy="0 0 0"/>
  </joint>
  <link name="panda_link8"/>
  <joint name="panda_hand_joint" type="fixed">
    <parent link="panda_link8"/>
    <child link="panda_hand"/>
    <origin xyz="0 0 0" rpy="0 0 -0.7853981634"/>
  </joint>
  <link name="panda_hand">
    <collision>
      <origin xyz="0 0 0.03" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.045" length="0.16"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.092" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.018" length="0.1"/></geometry>
    </collision>
  </link>
  <joint name="panda_hand_tcp_joint" type="fixed">
    <parent link="panda_hand"/>
    <child link="panda_hand_tcp"/>
    <origin xyz="0 0 0.1034" rpy="0 0 0"/>
  </joint>
  <link name="panda_hand_tcp"/>
  <joint name="panda_finger_joint1" type="prismatic">
    <parent link="panda_hand"/>
    <child link="panda_leftfinger"/>
    <origin xyz="0 0 0.0584" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" velocity="0.2" effort="100"/>
  </joint>
  <link name="panda_leftfinger"/>
  <joint name="panda_finger_joint2" type="prismatic">
    <parent link="panda_hand"/>
    <child link="panda_rightfinger"/>
    <origin xyz="0 0 0.0584" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" velocity="0.2" effort="100"/>
    <mimic joint="panda_finger_joint1"/>
  </joint>
  <link name="panda_rightfinger"/>
</robot>
