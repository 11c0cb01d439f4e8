<?xml version="1.0" encoding="utf-8" standalone="no"?>
<test-results name="C:\shop\Shop.dll" total="4" errors="0" failures="1" not-run="2" inconclusive="1" ignored="1" invalid="1" date="2024-03-01" time="10:00:02">
  <test-suite type="Assembly" name="C:\shop\Shop.dll" executed="True" result="Failure" success="False" time="2,000">
    <results>
      <test-suite type="TestFixture" name="Cart(&quot;a.b&quot;)" executed="True" result="Failure" success="False">
        <categories><category name="smoke" /></categories>
        <failure><message>TearDown : System.IO.IOException : cannot close</message><stack-trace /></failure>
        <results>
          <test-case name="Shop.Cart(&quot;a.b&quot;).Rounds(1.5d)" executed="True" result="Success" success="True" time="0,250" />
          <test-case name="Shop.Cart(&quot;a.b&quot;).Unsure" executed="True" result="Inconclusive" success="False" time="0.000"><reason><message>no data</message></reason></test-case>
          <test-case name="Shop.Cart(&quot;a.b&quot;).Ships" executed="False" result="Ignored"><reason><message>no carrier</message></reason></test-case>
          <test-case name="Shop.Cart(&quot;a.b&quot;).Adds" executed="False" result="NotRunnable"><reason><message>No arguments were provided</message></reason></test-case>
        </results>
      </test-suite>
      <test-suite type="TestFixture" name="Stock" executed="True" result="Error" success="False">
        <failure><message>SetUp : System.Exception : no database</message><stack-trace>at Shop.Stock.Stock.Connect()</stack-trace></failure>
        <results>
          <test-case name="Shop.Stock.Stock.Counts 1.5 crates" executed="True" result="Failure" success="False" time="0.000"><failure><message>TestFixtureSetUp failed in Stock</message></failure></test-case>
        </results>
      </test-suite>
    </results>
  </test-suite>
</test-results>
