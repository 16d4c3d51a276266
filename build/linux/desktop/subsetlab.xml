<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-subsetlab-project">
    <comment>SubsetLab project</comment>
    <icon name="subsetlab"/>
    <glob pattern="*.subsetlab"/>
  </mime-type>
</mime-info>
