<?xml version="1.0"?>
<trace-query-result>
<node xpath='//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]'><row category="All Heap &amp; Anonymous VM" persistent-bytes="300" count-persistent="30" total-bytes="1000" count-total="100"></row>
<row category="All Heap Allocations" persistent-bytes="200" count-persistent="20" total-bytes="600" count-total="60"></row>
<row category="All Anonymous VM" persistent-bytes="100" count-persistent="10" total-bytes="400" count-total="40"></row>
<row category="VM: Stack" persistent-bytes="100" count-persistent="10" total-bytes="400" count-total="40"></row>
<row category="NSData" persistent-bytes="200" count-persistent="20" total-bytes="600" count-total="60"></row>
</node></trace-query-result>
