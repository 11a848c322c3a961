<?xml version="1.0"?>
<!-- c --><a b="1&lt;&#10;	2" c = 'é"'>t&amp;&#x1F600;
<b/><?p i?><![CDATA[<&lt;
]]><c ></c ></a>
