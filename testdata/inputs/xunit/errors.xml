<?xml version="1.0" encoding="utf-8"?>
<assemblies timestamp="03/01/2024 10:00:00">
  <assembly name="C:\shop\bin\Debug\net8.0\Shop.dll" test-framework="xUnit.net 2.9.0" run-date="2024-03-01" run-time="10:00:00" total="5" passed="1" failed="2" skipped="1" not-run="1" time="1.500" errors="1">
    <errors>
      <error type="test-class-cleanup" name="Shop.CartTests">
        <failure exception-type="System.IO.IOException"><message>cannot close</message><stack-trace>   at Shop.Database.Dispose()</stack-trace></failure>
      </error>
    </errors>
    <collection name="Test collection for Shop.CartTests">
      <test name="Shop.CartTests.Rounds(price: 1.5)" type="Shop.CartTests" method="Rounds" time="0.25" result="Pass">
        <traits><trait name="Category" value="smoke" /><trait name="Owner" value="cart" /></traits>
      </test>
      <test name="Adds an item" type="Shop.CartTests" method="Adds" time="0.5" result="Fail">
        <failure exception-type="Xunit.Sdk.EqualException"><message><![CDATA[Assert.Equal() Failure]]></message><stack-trace><![CDATA[   at Shop.CartTests.Adds()]]></stack-trace></failure>
      </test>
      <test name="Shop.CartTests.Waits" type="Shop.CartTests" method="Waits" time="0.01" result="Fail">
        <failure exception-type="Xunit.Sdk.TestTimeoutException"><message>Test execution timed out after 10 milliseconds</message></failure>
      </test>
      <test name="Shop.CartTests.Ships" type="Shop.CartTests" method="Ships" time="0" result="Skip"><reason>no carrier</reason></test>
      <test name="Shop.CartTests.ByHand" type="Shop.CartTests" method="ByHand" time="0" result="NotRun" />
    </collection>
  </assembly>
</assemblies>
