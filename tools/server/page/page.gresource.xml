<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/page">
    <file>api.js</file>
    <file>chain.js</file>
    <file>controls.js</file>
    <file>dom.js</file>
    <file>files.js</file>
    <file>jobs.js</file>
    <file>main.js</file>
    <file>player.js</file>
    <file>tuner.js</file>
    <file>icon.svg</file>
    <file>index.html</file>
    <file>style.css</file>
  </gresource>
</gresources>
