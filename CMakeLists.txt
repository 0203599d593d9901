cmake_minimum_required(VERSION 3.16)
project(ragu)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES geometry_msgs sensor_msgs std_msgs)

# The Python name `ragu` belongs to the generated messages.
foreach(package ragu_core orpa_core ragu_runtime ragu_sim ragu_nodes orpa_nodes)
  ament_python_install_package(${package})
endforeach()
# setup.cfg holds the entry points: the programs in lib/ragu, and `ros2 ragu`.
ament_python_install_package(ragu_tools SETUP_CFG setup.cfg SCRIPTS_DESTINATION lib/${PROJECT_NAME})

install(DIRECTORY config launch urdf DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
