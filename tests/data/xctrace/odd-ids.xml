<trace-query-result><node><schema name="time-profile"><col><mnemonic>weight</mnemonic></col><col><mnemonic>stack</mnemonic></col></schema><row><weight id="1" fmt="">5</weight><backtrace id="2"><frame id="3" name="a" addr="0x1"/><frame id="4" name="b" addr="0x2"/></backtrace></row>
<row><weight ref="1"/><backtrace id="6"><frame ref="3"/><frame ref="5"/><frame ref="7"/></backtrace></row>
<row><weight ref="1"/><backtrace ref="2"/></row>
<row><weight id="1" fmt="">9</weight><backtrace id="2"><frame ref="3"/><frame id="3" name="c" addr="0x3"/><frame ref="3"/></backtrace></row>
<row><weight ref="8"/><backtrace id="99999999999"><frame ref="4"/></backtrace></row>
</node></trace-query-result>
