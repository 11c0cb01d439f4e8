<?xml version="1.0" encoding="UTF-8"?>
<robot generator="Robot 7.0 (Python 3.12.1 on linux)" generated="2024-03-01T10:00:00.000000" rpa="false" schemaversion="5">
<suite id="s1" name="Tests" source="/home/dev/shop/tests">
<suite id="s1-s1" name="Cart" source="/home/dev/shop/tests/cart.robot">
<test id="s1-s1-t1" name="Adds">
<kw name="Run Keyword And Ignore Error"><kw name="Fail"><status status="FAIL" start="2024-03-01T10:00:00.000000" elapsed="0.001">ignored</status></kw><status status="PASS" start="2024-03-01T10:00:00.000000" elapsed="0.002"/></kw>
<tag>smoke</tag>
<status status="PASS" start="2024-03-01T10:00:00.000000" elapsed="0.250000"/>
</test>
<kw name="Close" type="TEARDOWN"><status status="FAIL" start="2024-03-01T10:00:00.250000" elapsed="0.001">cannot close</status></kw>
<status status="FAIL" start="2024-03-01T10:00:00.000000" elapsed="0.3">Suite teardown failed:
cannot close</status>
</suite>
<suite id="s1-s2" name="Tax" source="/home/dev/shop/tests/tax.robot">
<test id="s1-s2-t1" name="Ships"><status status="SKIP" start="2024-03-01T10:00:00.300000" elapsed="0.001">no carrier</status></test>
<test id="s1-s2-t2" name="Waits"><status status="FAIL" start="2024-03-01T10:00:00.300000" elapsed="1.0">Test timeout 1 second exceeded.</status></test>
<test id="s1-s2-t3" name="Rounds"><tag>robot:exit</tag><status status="FAIL" start="2024-03-01T10:00:01.300000" elapsed="0.0">Failure occurred and exit-on-failure mode is in use.</status></test>
<status status="FAIL" start="2024-03-01T10:00:00.300000" elapsed="1.0"/>
</suite>
<status status="FAIL" start="2024-03-01T10:00:00.000000" elapsed="2.0"/>
</suite>
<statistics><total><stat pass="0" fail="3" skip="1">All Tests</stat></total></statistics>
<errors/>
</robot>
