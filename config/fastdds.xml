<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS settings for ragu's nodes. Give them to camera drivers too: see docs/hardware.md. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>whole_frames</transport_id>
      <type>SHM</type>
      <!-- The usual 512 KB is less than one 640x480 image. -->
      <segment_size>16777216</segment_size>
      <maxMessageSize>4194304</maxMessageSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="ragu" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>whole_frames</transport_id>
      </userTransports>
      <builtin>
        <discovery_config>
          <!-- A killed node counts as a second publisher until its lease ends; usually 20 s. -->
          <leaseDuration><sec>4</sec></leaseDuration>
          <leaseAnnouncement><sec>1</sec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
