<?xml version="1.0" encoding="UTF-8"?>
<robot generator="Rebot 3.2 (Python 3.8.5 on linux)" generated="20240301 10:00:05.000">
<suite id="s1" name="Cart" source="/home/dev/shop/tests/cart.robot">
<test id="s1-t1" name="Syncs">
<tags><tag>smoke</tag></tags>
<status status="PASS" starttime="20240301 10:00:00.000" endtime="20240301 10:00:00.250" critical="yes">*HTML* &lt;span class="merge"&gt;Test has been re-executed and results merged.&lt;/span&gt;&lt;hr&gt;&lt;span class="new-status"&gt;New status:&lt;/span&gt; &lt;span class="pass"&gt;PASS&lt;/span&gt;&lt;br&gt;&lt;hr&gt;&lt;span class="old-status"&gt;Old status:&lt;/span&gt; &lt;span class="fail"&gt;FAIL&lt;/span&gt;&lt;br&gt;&lt;span class="old-message"&gt;Old message:&lt;/span&gt; 2 &amp;lt; 3&lt;br&gt;&lt;hr&gt;&lt;span class="old-status"&gt;Old status:&lt;/span&gt; &lt;span class="fail"&gt;FAIL&lt;/span&gt;&lt;br&gt;&lt;span class="old-message"&gt;Old message:&lt;/span&gt; 1 &amp;lt; 3&lt;br&gt;</status>
</test>
<test id="s1-t2" name="Is Not Critical"><status status="FAIL" starttime="20240301 10:00:01.000" endtime="20240301 10:00:01.000" critical="no">known bug</status></test>
<status status="PASS" starttime="N/A" endtime="N/A" elapsedtime="250"/>
</suite>
<statistics><total><stat pass="1" fail="0">Critical Tests</stat><stat pass="1" fail="1">All Tests</stat></total></statistics>
</robot>
