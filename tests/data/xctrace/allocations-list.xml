<?xml version="1.0"?>
<trace-query-result>
<node xpath='//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]'><row category="Malloc 100 Bytes" live="true" responsible-caller="load()" size="100" responsible-library="Shop" timestamp="00:01.311.091"><backtrace id="0"><frame id="0" name="malloc" addr="0x1"><binary id="0" name="libsystem_malloc.dylib" path="/usr/lib/system/libsystem_malloc.dylib"/></frame><frame id="1" name="load()" addr="0x2"><binary id="1" name="Shop" path="/Shop"/></frame></backtrace></row>
<row category="Malloc 100 Bytes" live="true" responsible-caller="load()" size="100" responsible-library="Shop" timestamp="00:02.000.000"><backtrace ref="0"/></row>
<row category="Malloc 30 Bytes" live="false" responsible-caller="draw()" size="30" responsible-library="Shop" timestamp="01:00.000.000"><backtrace id="1"><frame ref="0"/><frame id="2" name="draw()" addr="0x3"><binary ref="1"/></frame></backtrace></row>
<row category="Malloc 5 Bytes" live="true" responsible-caller="save()" size="5" responsible-library="Shop" timestamp="01:00.000.001"></row>
</node></trace-query-result>
