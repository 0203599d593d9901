<?xml version="1.0"?>
<!-- The Fourier GR-1 (T2) from the waist up, with Fourier's 6-joint hands, written from the published
     dimensions and limits. The legs and the head are fixed. The base frame is the pelvis.
     No limit of speed or effort is published for the fingers; those are ours.
     Each collision cylinder is read as a capsule. -->
<robot name="gr1">
  <link name="base_link">
    <collision>
      <origin xyz="0 0 -0.09" rpy="0 1.5708 1.5708"/>
      <geometry><cylinder radius="0.085" length="0.14"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.105 -0.525" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.71"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.105 -0.525" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.71"/></geometry>
    </collision>
  </link>
  <joint name="waist_yaw_joint" type="revolute">
    <parent link="base_link"/>
    <child link="waist_yaw_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.05" upper="1.05" velocity="9.8" effort="65"/>
  </joint>
  <link name="waist_yaw_link">
    <collision>
      <origin xyz="0 0 0.0435" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.087"/></geometry>
    </collision>
  </link>
  <joint name="waist_pitch_joint" type="revolute">
    <parent link="waist_yaw_link"/>
    <child link="waist_pitch_link"/>
    <origin xyz="0 0 0.0869" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.52" upper="1.22" velocity="9.8" effort="65"/>
  </joint>
  <link name="waist_pitch_link">
    <collision>
      <origin xyz="0 0 0.0405" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.081"/></geometry>
    </collision>
  </link>
  <joint name="waist_roll_joint" type="revolute">
    <parent link="waist_pitch_link"/>
    <child link="waist_roll_link"/>
    <origin xyz="0.00525 -0.0005 0.081" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.7" upper="0.7" velocity="9.8" effort="65"/>
  </joint>
  <link name="waist_roll_link"/>
  <joint name="torso_joint" type="fixed">
    <parent link="waist_roll_link"/>
    <child link="torso_link"/>
    <origin xyz="-0.00225 0.00057 0.16035" rpy="0 0 0"/>
  </joint>
  <link name="torso_link">
    <collision>
      <origin xyz="0 0.0475 -0.03" rpy="0 0.14889 1.5708"/>
      <geometry><cylinder radius="0.085" length="0.1011"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.0475 -0.03" rpy="0 0.14889 -1.5708"/>
      <geometry><cylinder radius="0.085" length="0.1011"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.15" rpy="0 0 0"/>
      <geometry><cylinder radius="0.035" length="0.1"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.01 0 0.255" rpy="0 0 0"/>
      <geometry><cylinder radius="0.075" length="0.04"/></geometry>
    </collision>
  </link>
  <joint name="left_shoulder_pitch_joint" type="revolute">
    <parent link="torso_link"/>
    <child link="left_upper_arm_pitch_link"/>
    <origin xyz="0 0.10128 0.04665" rpy="0.43275 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.79" upper="1.92" velocity="6.28" effort="38.46"/>
  </joint>
  <link name="left_upper_arm_pitch_link">
    <collision>
      <origin xyz="0 0.0475 0" rpy="0 1.5708 1.5708"/>
      <geometry><cylinder radius="0.05" length="0.095"/></geometry>
    </collision>
  </link>
  <joint name="left_shoulder_roll_joint" type="revolute">
    <parent link="left_upper_arm_pitch_link"/>
    <child link="left_upper_arm_roll_link"/>
    <origin xyz="0 0.09515 0" rpy="-0.43275 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.57" upper="2.53" velocity="6.28" effort="38.46"/>
  </joint>
  <link name="left_upper_arm_roll_link">
    <collision>
      <origin xyz="0 0.02 -0.035" rpy="0 2.62245 1.5708"/>
      <geometry><cylinder radius="0.045" length="0.0806"/></geometry>
    </collision>
  </link>
  <joint name="left_shoulder_yaw_joint" type="revolute">
    <parent link="left_upper_arm_roll_link"/>
    <child link="left_upper_arm_yaw_link"/>
    <origin xyz="0 0.04 -0.0709" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.97" upper="2.97" velocity="5.24" effort="30.3"/>
  </joint>
  <link name="left_upper_arm_yaw_link">
    <collision>
      <origin xyz="0 0 -0.089" rpy="0 0 0"/>
      <geometry><cylinder radius="0.04" length="0.178"/></geometry>
    </collision>
  </link>
  <joint name="left_elbow_pitch_joint" type="revolute">
    <parent link="left_upper_arm_yaw_link"/>
    <child link="left_lower_arm_pitch_link"/>
    <origin xyz="0 0.00105 -0.1786" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.27" upper="2.27" velocity="5.24" effort="30.3"/>
  </joint>
  <link name="left_lower_arm_pitch_link">
    <collision>
      <origin xyz="0 0 -0.03" rpy="0 0 0"/>
      <geometry><cylinder radius="0.038" length="0.06"/></geometry>
    </collision>
  </link>
  <joint name="left_wrist_yaw_joint" type="revolute">
    <parent link="left_lower_arm_pitch_link"/>
    <child link="left_hand_yaw_link"/>
    <origin xyz="0 0 -0.05945" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.97" upper="2.97" velocity="16.55" effort="13.17"/>
  </joint>
  <link name="left_hand_yaw_link">
    <collision>
      <origin xyz="0 0 -0.0875" rpy="0 0 0"/>
      <geometry><cylinder radius="0.032" length="0.175"/></geometry>
    </collision>
  </link>
  <joint name="left_wrist_roll_joint" type="revolute">
    <parent link="left_hand_yaw_link"/>
    <child link="left_hand_roll_link"/>
    <origin xyz="0 0 -0.19115" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.87" upper="0.96" velocity="15.08" effort="5.25"/>
  </joint>
  <link name="left_hand_roll_link"/>
  <joint name="left_wrist_pitch_joint" type="revolute">
    <parent link="left_hand_roll_link"/>
    <child link="left_hand_pitch_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.61" upper="0.61" velocity="15.08" effort="5.25"/>
  </joint>
  <link name="left_hand_pitch_link"/>
  <joint name="L_hand_base_joint" type="fixed">
    <parent link="left_hand_pitch_link"/>
    <child link="L_hand_base_link"/>
    <origin xyz="0 0 -0.023" rpy="0 0 0"/>
  </joint>
  <link name="L_hand_base_link">
    <collision>
      <origin xyz="-0.0204 -0.001 -0.046" rpy="0 3.03818 -2.87065"/>
      <geometry><cylinder radius="0.017" length="0.0724"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.001 -0.046" rpy="0 3.11382 -1.5708"/>
      <geometry><cylinder radius="0.017" length="0.072"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.0204 -0.001 -0.046" rpy="0 3.03818 -0.27095"/>
      <geometry><cylinder radius="0.017" length="0.0724"/></geometry>
    </collision>
  </link>
  <joint name="left_grasp_joint" type="fixed">
    <parent link="L_hand_base_link"/>
    <child link="left_grasp"/>
    <origin xyz="0.014 -0.08 -0.096" rpy="2.1308 0 0"/>
  </joint>
  <link name="left_grasp"/>
  <joint name="L_thumb_proximal_yaw_joint" type="revolute">
    <parent link="L_hand_base_link"/>
    <child link="L_thumb_proximal_yaw_link"/>
    <origin xyz="0.022 -0.0155 -0.023" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.696" upper="0" velocity="3" effort="2.5"/>
  </joint>
  <link name="L_thumb_proximal_yaw_link">
    <collision>
      <origin xyz="0.011 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.013" length="0.022"/></geometry>
    </collision>
  </link>
  <joint name="L_thumb_proximal_pitch_joint" type="revolute">
    <parent link="L_thumb_proximal_yaw_link"/>
    <child link="L_thumb_proximal_pitch_link"/>
    <origin xyz="0.02175 0 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="1.143" velocity="3" effort="2.5"/>
  </joint>
  <link name="L_thumb_proximal_pitch_link">
    <collision>
      <origin xyz="0.03075 0 -0.00375" rpy="0 1.69215 0"/>
      <geometry><cylinder radius="0.011" length="0.062"/></geometry>
    </collision>
  </link>
  <joint name="L_thumb_distal_joint" type="revolute">
    <parent link="L_thumb_proximal_pitch_link"/>
    <child link="L_thumb_distal_link"/>
    <origin xyz="0.06155 0 -0.00746" rpy="0 -0.0557 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="1.248" velocity="3" effort="2.5"/>
    <mimic joint="L_thumb_proximal_pitch_joint" multiplier="1.06"/>
  </joint>
  <link name="L_thumb_distal_link">
    <collision>
      <origin xyz="0.012 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.01" length="0.024"/></geometry>
    </collision>
  </link>
  <joint name="L_index_proximal_joint" type="revolute">
    <parent link="L_hand_base_link"/>
    <child link="L_index_proximal_link"/>
    <origin xyz="0.02687 -0.0123 -0.094" rpy="0 -0.0524 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.592" upper="0" velocity="3" effort="0.8"/>
  </joint>
  <link name="L_index_proximal_link">
    <collision>
      <origin xyz="0 -0.00275 -0.01575" rpy="0 2.96873 -1.5708"/>
      <geometry><cylinder radius="0.009" length="0.032"/></geometry>
    </collision>
  </link>
  <joint name="L_index_intermediate_joint" type="revolute">
    <parent link="L_index_proximal_link"/>
    <child link="L_index_intermediate_link"/>
    <origin xyz="0 -0.00546 -0.03153" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.791" upper="0" velocity="3" effort="0.8"/>
    <mimic joint="L_index_proximal_joint" multiplier="0.975"/>
  </joint>
  <link name="L_index_intermediate_link">
    <collision>
      <origin xyz="0 -0.001 -0.016" rpy="0 3.07917 -1.5708"/>
      <geometry><cylinder radius="0.008" length="0.0321"/></geometry>
    </collision>
  </link>
  <joint name="L_middle_proximal_joint" type="revolute">
    <parent link="L_hand_base_link"/>
    <child link="L_middle_proximal_link"/>
    <origin xyz="0.0085 -0.0123 -0.096" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.592" upper="0" velocity="3" effort="0.8"/>
  </joint>
  <link name="L_middle_proximal_link">
    <collision>
      <origin xyz="0 -0.00275 -0.01575" rpy="0 2.96873 -1.5708"/>
      <geometry><cylinder radius="0.009" length="0.032"/></geometry>
    </collision>
  </link>
  <joint name="L_middle_intermediate_joint" type="revolute">
    <parent link="L_middle_proximal_link"/>
    <child link="L_middle_intermediate_link"/>
    <origin xyz="0 -0.00546 -0.03153" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.791" upper="0" velocity="3" effort="0.8"/>
    <mimic joint="L_middle_proximal_joint" multiplier="0.975"/>
  </joint>
  <link name="L_middle_intermediate_link">
    <collision>
      <origin xyz="0 -0.001 -0.02" rpy="0 3.09163 -1.5708"/>
      <geometry><cylinder radius="0.008" length="0.04"/></geometry>
    </collision>
  </link>
  <joint name="L_ring_proximal_joint" type="revolute">
    <parent link="L_hand_base_link"/>
    <child link="L_ring_proximal_link"/>
    <origin xyz="-0.0101 -0.0123 -0.0959" rpy="0 0.0524 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.592" upper="0" velocity="3" effort="0.8"/>
  </joint>
  <link name="L_ring_proximal_link">
    <collision>
      <origin xyz="0 -0.00275 -0.01575" rpy="0 2.96873 -1.5708"/>
      <geometry><cylinder radius="0.009" length="0.032"/></geometry>
    </collision>
  </link>
  <joint name="L_ring_intermediate_joint" type="revolute">
    <parent link="L_ring_proximal_link"/>
    <child link="L_ring_intermediate_link"/>
    <origin xyz="0 -0.00546 -0.03153" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.791" upper="0" velocity="3" effort="0.8"/>
    <mimic joint="L_ring_proximal_joint" multiplier="0.975"/>
  </joint>
  <link name="L_ring_intermediate_link">
    <collision>
      <origin xyz="0 -0.001 -0.01575" rpy="0 3.07819 -1.5708"/>
      <geometry><cylinder radius="0.008" length="0.0316"/></geometry>
    </collision>
  </link>
  <joint name="L_pinky_proximal_joint" type="revolute">
    <parent link="L_hand_base_link"/>
    <child link="L_pinky_proximal_link"/>
    <origin xyz="-0.02823 -0.0123 -0.094" rpy="0 0.1047 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.592" upper="0" velocity="3" effort="0.8"/>
  </joint>
  <link name="L_pinky_proximal_link">
    <collision>
      <origin xyz="0 -0.00275 -0.01575" rpy="0 2.96873 -1.5708"/>
      <geometry><cylinder radius="0.009" length="0.032"/></geometry>
    </collision>
  </link>
  <joint name="L_pinky_intermediate_joint" type="revolute">
    <parent link="L_pinky_proximal_link"/>
    <child link="L_pinky_intermediate_link"/>
    <origin xyz="0 -0.00546 -0.03153" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.791" upper="0" velocity="3" effort="0.8"/>
    <mimic joint="L_pinky_proximal_joint" multiplier="0.975"/>
  </joint>
  <link name="L_pinky_intermediate_link">
    <collision>
      <origin xyz="0 -0.001 -0.013" rpy="0 3.06482 -1.5708"/>
      <geometry><cylinder radius="0.008" length="0.0261"/></geometry>
    </collision>
  </link>
  <joint name="right_shoulder_pitch_joint" type="revolute">
    <parent link="torso_link"/>
    <child link="right_upper_arm_pitch_link"/>
    <origin xyz="0 -0.10128 0.04665" rpy="-0.43275 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.79" upper="1.92" velocity="6.28" effort="38.46"/>
  </joint>
  <link name="right_upper_arm_pitch_link">
    <collision>
      <origin xyz="0 -0.0475 0" rpy="0 1.5708 -1.5708"/>
      <geometry><cylinder radius="0.05" length="0.095"/></geometry>
    </collision>
  </link>
  <joint name="right_shoulder_roll_joint" type="revolute">
    <parent link="right_upper_arm_pitch_link"/>
    <child link="right_upper_arm_roll_link"/>
    <origin xyz="0 -0.09515 0" rpy="0.43275 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-2.53" upper="0.57" velocity="6.28" effort="38.46"/>
  </joint>
  <link name="right_upper_arm_roll_link">
    <collision>
      <origin xyz="0 -0.02 -0.035" rpy="0 2.62245 -1.5708"/>
      <geometry><cylinder radius="0.045" length="0.0806"/></geometry>
    </collision>
  </link>
  <joint name="right_shoulder_yaw_joint" type="revolute">
    <parent link="right_upper_arm_roll_link"/>
    <child link="right_upper_arm_yaw_link"/>
    <origin xyz="0 -0.04 -0.0709" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.97" upper="2.97" velocity="5.24" effort="30.3"/>
  </joint>
  <link name="right_upper_arm_yaw_link">
    <collision>
      <origin xyz="0 0 -0.089" rpy="0 0 0"/>
      <geometry><cylinder radius="0.04" length="0.178"/></geometry>
    </collision>
  </link>
  <joint name="right_elbow_pitch_joint" type="revolute">
    <parent link="right_upper_arm_yaw_link"/>
    <child link="right_lower_arm_pitch_link"/>
    <origin xyz="0 -0.00105 -0.1786" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.27" upper="2.27" velocity="5.24" effort="30.3"/>
  </joint>
  <link name="right_lower_arm_pitch_link">
    <collision>
      <origin xyz="0 0 -0.03" rpy="0 0 0"/>
      <geometry><cylinder radius="0.038" length="0.06"/></geometry>
    </collision>
  </link>
  <joint name="right_wrist_yaw_joint" type="revolute">
    <parent link="right_lower_arm_pitch_link"/>
    <child link="right_hand_yaw_link"/>
    <origin xyz="0 0 -0.05945" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.97" upper="2.97" velocity="16.55" effort="13.17"/>
  </joint>
  <link name="right_hand_yaw_link">
    <collision>
      <origin xyz="0 0 -0.0875" rpy="0 0 0"/>
      <geometry><cylinder radius="0.032" length="0.175"/></geometry>
    </collision>
  </link>
  <joint name="right_wrist_roll_joint" type="revolute">
    <parent link="right_hand_yaw_link"/>
    <child link="right_hand_roll_link"/>
    <origin xyz="0 0 -0.19115" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.96" upper="0.87" velocity="15.08" effort="5.25"/>
  </joint>
  <link name="right_hand_roll_link"/>
  <joint name="right_wrist_pitch_joint" type="revolute">
    <parent link="right_hand_roll_link"/>
    <child link="right_hand_pitch_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.61" upper="0.61" velocity="15.08" effort="5.25"/>
  </joint>
  <link name="right_hand_pitch_link"/>
  <joint name="R_hand_base_joint" type="fixed">
    <parent link="right_hand_pitch_link"/>
    <child link="R_hand_base_link"/>
    <origin xyz="0 0 -0.023" rpy="0 0 0"/>
  </joint>
  <link name="R_hand_base_link">
    <collision>
      <origin xyz="-0.0204 0.001 -0.046" rpy="0 3.03818 2.87065"/>
      <geometry><cylinder radius="0.017" length="0.0724"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.001 -0.046" rpy="0 3.11382 1.5708"/>
      <geometry><cylinder radius="0.017" length="0.072"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.0204 0.001 -0.046" rpy="0 3.03818 0.27095"/>
      <geometry><cylinder radius="0.017" length="0.0724"/></geometry>
    </collision>
  </link>
  <joint name="right_grasp_joint" type="fixed">
    <parent link="R_hand_base_link"/>
    <child link="right_grasp"/>
    <origin xyz="0.014 0.08 -0.096" rpy="-2.1308 0 0"/>
  </joint>
  <link name="right_grasp"/>
  <joint name="R_thumb_proximal_yaw_joint" type="revolute">
    <parent link="R_hand_base_link"/>
    <child link="R_thumb_proximal_yaw_link"/>
    <origin xyz="0.022 0.0155 -0.023" rpy="0 0 0"/>
    <axis xyz="0 0 -1"/>
    <limit lower="-1.696" upper="0" velocity="3" effort="2.5"/>
  </joint>
  <link name="R_thumb_proximal_yaw_link">
    <collision>
      <origin xyz="0.011 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.013" length="0.022"/></geometry>
    </collision>
  </link>
  <joint name="R_thumb_proximal_pitch_joint" type="revolute">
    <parent link="R_thumb_proximal_yaw_link"/>
    <child link="R_thumb_proximal_pitch_link"/>
    <origin xyz="0.02175 0 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="1.143" velocity="3" effort="2.5"/>
  </joint>
  <link name="R_thumb_proximal_pitch_link">
    <collision>
      <origin xyz="0.03075 0 -0.00375" rpy="0 1.69215 0"/>
      <geometry><cylinder radius="0.011" length="0.062"/></geometry>
    </collision>
  </link>
  <joint name="R_thumb_distal_joint" type="revolute">
    <parent link="R_thumb_proximal_pitch_link"/>
    <child link="R_thumb_distal_link"/>
    <origin xyz="0.06155 0 -0.00746" rpy="0 -0.0557 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="1.248" velocity="3" effort="2.5"/>
    <mimic joint="R_thumb_proximal_pitch_joint" multiplier="1.06"/>
  </joint>
  <link name="R_thumb_distal_link">
    <collision>
      <origin xyz="0.012 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.01" length="0.024"/></geometry>
    </collision>
  </link>
  <joint name="R_index_proximal_joint" type="revolute">
    <parent link="R_hand_base_link"/>
    <child link="R_index_proximal_link"/>
    <origin xyz="0.02687 0.0123 -0.094" rpy="0 -0.0524 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-1.592" upper="0" velocity="3" effort="0.8"/>
  </joint>
  <link name="R_index_proximal_link">
    <collision>
      <origin xyz="0 0.00275 -0.01575" rpy="0 2.96873 1.5708"/>
      <geometry><cylinder radius="0.009" length="0.032"/></geometry>
    </collision>
  </link>
  <joint name="R_index_intermediate_joint" type="revolute">
    <parent link="R_index_proximal_link"/>
    <child link="R_index_intermediate_link"/>
    <origin xyz="0 0.00546 -0.03153" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-1.791" upper="0" velocity="3" effort="0.8"/>
    <mimic joint="R_index_proximal_joint" multiplier="0.975"/>
  </joint>
  <link name="R_index_intermediate_link">
    <collision>
      <origin xyz="0 0.001 -0.016" rpy="0 3.07917 1.5708"/>
      <geometry><cylinder radius="0.008" length="0.0321"/></geometry>
    </collision>
  </link>
  <joint name="R_middle_proximal_joint" type="revolute">
    <parent link="R_hand_base_link"/>
    <child link="R_middle_proximal_link"/>
    <origin xyz="0.0085 0.0123 -0.096" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-1.592" upper="0" velocity="3" effort="0.8"/>
  </joint>
  <link name="R_middle_proximal_link">
    <collision>
      <origin xyz="0 0.00275 -0.01575" rpy="0 2.96873 1.5708"/>
      <geometry><cylinder radius="0.009" length="0.032"/></geometry>
    </collision>
  </link>
  <joint name="R_middle_intermediate_joint" type="revolute">
    <parent link="R_middle_proximal_link"/>
    <child link="R_middle_intermediate_link"/>
    <origin xyz="0 0.00546 -0.03153" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-1.791" upper="0" velocity="3" effort="0.8"/>
    <mimic joint="R_middle_proximal_joint" multiplier="0.975"/>
  </joint>
  <link name="R_middle_intermediate_link">
    <collision>
      <origin xyz="0 0.001 -0.02" rpy="0 3.09163 1.5708"/>
      <geometry><cylinder radius="0.008" length="0.04"/></geometry>
    </collision>
  </link>
  <joint name="R_ring_proximal_joint" type="revolute">
    <parent link="R_hand_base_link"/>
    <child link="R_ring_proximal_link"/>
    <origin xyz="-0.0101 0.0123 -0.0959" rpy="0 0.0524 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-1.592" upper="0" velocity="3" effort="0.8"/>
  </joint>
  <link name="R_ring_proximal_link">
    <collision>
      <origin xyz="0 0.00275 -0.01575" rpy="0 2.96873 1.5708"/>
      <geometry><cylinder radius="0.009" length="0.032"/></geometry>
    </collision>
  </link>
  <joint name="R_ring_intermediate_joint" type="revolute">
    <parent link="R_ring_proximal_link"/>
    <child link="R_ring_intermediate_link"/>
    <origin xyz="0 0.00546 -0.03153" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-1.791" upper="0" velocity="3" effort="0.8"/>
    <mimic joint="R_ring_proximal_joint" multiplier="0.975"/>
  </joint>
  <link name="R_ring_intermediate_link">
    <collision>
      <origin xyz="0 0.001 -0.01575" rpy="0 3.07819 1.5708"/>
      <geometry><cylinder radius="0.008" length="0.0316"/></geometry>
    </collision>
  </link>
  <joint name="R_pinky_proximal_joint" type="revolute">
    <parent link="R_hand_base_link"/>
    <child link="R_pinky_proximal_link"/>
    <origin xyz="-0.02823 0.0123 -0.094" rpy="0 0.1047 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-1.592" upper="0" velocity="3" effort="0.8"/>
  </joint>
  <link name="R_pinky_proximal_link">
    <collision>
      <origin xyz="0 0.00275 -0.01575" rpy="0 2.96873 1.5708"/>
      <geometry><cylinder radius="0.009" length="0.032"/></geometry>
    </collision>
  </link>
  <joint name="R_pinky_intermediate_joint" type="revolute">
    <parent link="R_pinky_proximal_link"/>
    <child link="R_pinky_intermediate_link"/>
    <origin xyz="0 0.00546 -0.03153" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-1.791" upper="0" velocity="3" effort="0.8"/>
    <mimic joint="R_pinky_proximal_joint" multiplier="0.975"/>
  </joint>
  <link name="R_pinky_intermediate_link">
    <collision>
      <origin xyz="0 0.001 -0.013" rpy="0 3.06482 1.5708"/>
      <geometry><cylinder radius="0.008" length="0.0261"/></geometry>
    </collision>
  </link>
</robot>
