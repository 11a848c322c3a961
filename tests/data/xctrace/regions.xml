<?xml version="1.0"?>
<trace-query-result>
<node xpath='//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]'><row type="Stack" virtual-size="4096" resident-size="2048" dirty-size="10" resident-%="50.00"></row>
<row type="MALLOC_TINY" virtual-size="4096" resident-size="2048" dirty-size="100" resident-%="50.00"></row>
<row type="Stack" virtual-size="4096" resident-size="2048" dirty-size="20" resident-%="50.00"></row>
</node></trace-query-result>
