<?xml version="1.0"?>
<!-- Franka FR3 with a Robotiq 2F-85, written from the published dimensions and limits.
     Each collision cylinder is read as a capsule; together they cover the arm for masking. -->
<robot name="fr3_robotiq">
  <link name="fr3_link0">
    <collision>
      <origin xyz="-0.04 0 0.05" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.1" length="0.06"/></geometry>
    </collision>
  </link>
  <joint name="fr3_joint1" type="revolute">
    <parent link="fr3_link0"/>
    <child link="fr3_link1"/>
    <origin xyz="0 0 0.333" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.7437" upper="2.7437" velocity="2.62" effort="87"/>
  </joint>
  <link name="fr3_link1">
    <collision>
      <origin xyz="0 0 -0.11" rpy="0 0 0"/>
      <geometry><cylinder radius="0.075" length="0.22"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.07" length="0.14"/></geometry>
    </collision>
  </link>
  <joint name="fr3_joint2" type="revolute">
    <parent link="fr3_link1"/>
    <child link="fr3_link2"/>
    <origin xyz="0 0 0" rpy="-1.5707963268 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.7837" upper="1.7837" velocity="2.62" effort="87"/>
  </joint>
  <link name="fr3_link2">
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.07" length="0.14"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.1 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.075" length="0.2"/></geometry>
    </collision>
  </link>
  <joint name="fr3_joint3" type="revolute">
    <parent link="fr3_link2"/>
    <child link="fr3_link3"/>
    <origin xyz="0 -0.316 0" rpy="1.5707963268 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9007" upper="2.9007" velocity="2.62" effort="87"/>
  </joint>
  <link name="fr3_link3">
    <collision>
      <origin xyz="0 0 -0.06" rpy="0 0 0"/>
      <geometry><cylinder radius="0.07" length="0.12"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.0825 0.03 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.07" length="0.06"/></geometry>
    </collision>
  </link>
  <joint name="fr3_joint4" type="revolute">
    <parent link="fr3_link3"/>
    <child link="fr3_link4"/>
    <origin xyz="0.0825 0 0" rpy="1.5707963268 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0421" upper="-0.1518" velocity="2.62" effort="87"/>
  </joint>
  <link name="fr3_link4">
    <collision>
      <origin xyz="0 0 0.03" rpy="0 0 0"/>
      <geometry><cylinder radius="0.07" length="0.06"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.0825 0.07 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.07" length="0.1"/></geometry>
    </collision>
  </link>
  <joint name="fr3_joint5" type="revolute">
    <parent link="fr3_link4"/>
    <child link="fr3_link5"/>
    <origin xyz="-0.0825 0.384 0" rpy="-1.5707963268 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8065" upper="2.8065" velocity="5.26" effort="12"/>
  </joint>
  <link name="fr3_link5">
    <collision>
      <origin xyz="0 0 -0.22" rpy="0 0 0"/>
      <geometry><cylinder radius="0.065" length="0.1"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.07 -0.09" rpy="0 0 0"/>
      <geometry><cylinder radius="0.065" length="0.18"/></geometry>
    </collision>
  </link>
  <joint name="fr3_joint6" type="revolute">
    <parent link="fr3_link5"/>
    <child link="fr3_link6"/>
    <origin xyz="0 0 0" rpy="1.5707963268 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="0.5445" upper="4.5169" velocity="4.18" effort="12"/>
  </joint>
  <link name="fr3_link6">
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.04"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.088 0.01 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.06" length="0.08"/></geometry>
    </collision>
  </link>
  <joint name="fr3_joint7" type="revolute">
    <parent link="fr3_link6"/>
    <child link="fr3_link7"/>
    <origin xyz="0.088 0 0" rpy="1.5707963268 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0159" upper="3.0159" velocity="5.26" effort="12"/>
  </joint>
  <link name="fr3_link7">
    <collision>
      <origin xyz="0.015 0.015 0.08" rpy="0 0 0"/>
      <geometry><cylinder radius="0.065" length="0.02"/></geometry>
    </collision>
  </link>
  <joint name="fr3_joint8" type="fixed">
    <parent link="fr3_link7"/>
    <child link="fr3_link8"/>
    <origin xyz="0 0 0.107" rpy="0 0 0"/>
  </joint>
  <link name="fr3_link8"/>
  <!-- The mount differs from rig to rig: measure its turn, and the fingertips' distance. -->
  <joint name="robotiq_85_base_joint" type="fixed">
    <parent link="fr3_link8"/>
    <child link="robotiq_85_base_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
  </joint>
  <link name="robotiq_85_base_link">
    <collision>
      <origin xyz="0 0 0.04" rpy="0 0 0"/>
      <geometry><cylinder radius="0.05" length="0.06"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.13" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.035" length="0.1"/></geometry>
    </collision>
  </link>
  <joint name="robotiq_85_tcp_joint" type="fixed">
    <parent link="robotiq_85_base_link"/>
    <child link="robotiq_85_tcp"/>
    <origin xyz="0 0 0.16" rpy="0 0 0"/>
  </joint>
  <link name="robotiq_85_tcp"/>
  <joint name="robotiq_85_left_knuckle_joint" type="revolute">
    <parent link="robotiq_85_base_link"/>
    <child link="robotiq_85_left_knuckle_link"/>
    <origin xyz="0 0.031 0.055" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="0" upper="0.8" velocity="0.5" effort="50"/>
  </joint>
  <link name="robotiq_85_left_knuckle_link"/>
</robot>
